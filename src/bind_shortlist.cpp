#include "bind.h"
#include "core/classify/shortlist.h"

using namespace sturdy;

namespace {

// Calls `use` with the view in whichever form it is stored.
template <typename Use>
void with_stored(SEXP view, Use use) {
  if (Rf_isS4(field(view, "data")) != 0) {
    use(as_sparse_view(view));
  } else {
    use(as_view(view));
  }
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_margins(SEXP view, SEXP salt, SEXP runner) {
  const Index samples = Rf_xlength(field(view, "samples"));
  const Index genes = Rf_xlength(field(view, "genes"));
  const Result by_gene(kGeneSums, genes * kLineBands);
  const Result by_sample(kSampleSums, samples * kLineBands);
  by_gene.fill(0);
  by_sample.fill(0);
  with_stored(view, [&](const auto& cells) {
    add_margins(cells, as_input(salt, genes, 1).data, Runner(runner), by_gene, by_sample);
  });
  return named_list({{"genes", by_gene}, {"samples", by_sample}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_group_sums(SEXP view, SEXP scale, SEXP offset, SEXP bounds, bool root, SEXP groups,
                    SEXP runner) {
  const Index samples = Rf_xlength(field(view, "samples"));
  const Index genes = Rf_xlength(field(view, "genes"));
  const Classes group = as_classes(groups, samples);
  const RoughScale rough{as_input(scale, samples, 1).data, as_input(offset, samples, 1).data,
                         as_input(bounds, kGeneBounds, genes), root};
  const Result out(2 * genes, group.count);
  out.fill(0);
  with_stored(view,
              [&](const auto& cells) { add_group_sums(cells, rough, group, Runner(runner), out); });
  return out;
}
