#include "bind.h"
#include "core/cells/replicates.h"
#include "core/cells/subgroups.h"
#include "core/numeric/linear_algebra.h"
#include "core/numeric/products.h"

using namespace sturdy;

// Each cell that cleaning moved, and the `cleaned` cells of the genes in `keep`.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_replacements(SEXP view, SEXP stages, SEXP keep, SEXP runner) {
  const CellView cells = as_view(view);
  const CellModel model = as_cell_model(stages, cells.genes());
  const Indices kept = as_indices(keep, cells.genes());
  const Result cleaned(length(kept), cells.samples());
  const Result diagnostics(kDiagnostics, cells.samples());
  std::vector<std::vector<Replacement>> found(cells.samples());
  for_each_arrays(cells, nullptr, model, Runner(runner), diagnostics,
                  [&](const Arrays& block, Index first) {
                    for (Index i = 0; i < block.z.cols; ++i) {
                      found[first + i] = replacements(model, block.part(i, 1));
                    }
                    pick_rows(block.value, kept, cleaned.columns(first, block.z.cols));
                  });
  Indices samples;
  Indices genes;
  Doubles weights;
  Doubles values;
  std::vector<bool> shared;
  for (Index i = 0; i < length(found); ++i) {
    for (const Replacement& cell : found[i]) {
      samples.push_back(i);
      genes.push_back(cell.gene);
      weights.push_back(cell.weight);
      values.push_back(cell.value);
      shared.push_back(cell.shared);
    }
  }
  const Rcpp::List moved = named_list({{"sample", wrap_indices(samples)},
                                       {"gene", wrap_indices(genes)},
                                       {"weight", weights},
                                       {"replacement", values},
                                       {"shared", shared}});
  return named_list(
      {{"moved", moved}, {"cleaned", cleaned}, {"diagnostics", wrap_diagnostics(diagnostics)}});
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_shortfalls(SEXP held, SEXP signature, SEXP samples) {
  const HeldCells& cells = as_held_cells(held);
  const Signature genes = as_signature(signature, cells.value.rows);
  Doubles z(cells.value.rows);
  Doubles out;
  for (const Index i : as_rows(samples, cells.value.cols)) {
    for (const SignatureGene& own : genes) z[own.gene] = cells.value(own.gene, i);
    for (const MovedCell& cell : cells.moved[i]) z[cell.gene] = cell.z;
    out.push_back(shortfall(genes, z.data()));
  }
  return out;
}

// `arrays` holds the FarCells of each.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_find_biclusters(const std::vector<std::vector<int>>& arrays, int genes, int most) {
  Rcpp::List out;
  for (const Bicluster& found : find_biclusters(arrays, genes, most)) {
    out.push_back(named_list({{"samples", wrap_indices(found.samples)}, {"cells", found.cells}}));
  }
  return out;
}

// From the arrays of one bicluster, and its `shared` cells.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_describe_subgroup(SEXP view, SEXP offsets, SEXP stages,
                                 const std::vector<int>& shared) {
  const CellView cells = as_view(view);
  const Index count = cells.samples();
  const Matrix room(cells.genes(), 3 * count);
  const Matrix diagnostics(kDiagnostics, count);
  const Arrays arrays{room.columns(0, count), room.columns(count, count),
                      room.columns(2 * count, count), diagnostics};
  const CellModel model = as_cell_model(stages, cells.genes());
  cells.read(0, 0, arrays.z);
  start_arrays(cells, 0, as_column(offsets, count), {model.transform, model.reference}, model,
               arrays);
  const Subgroup subgroup = describe_subgroup(arrays.z, shared);
  Indices genes;
  Doubles means;
  for (const SignatureGene& own : subgroup.signature) {
    genes.push_back(own.gene);
    means.push_back(own.mean);
  }
  const Rcpp::List signature = named_list({{"gene", wrap_indices(genes)},
                                           {"mean", means},
                                           {"gap", means},
                                           {"weight", Doubles(means.size(), 1)}});
  return named_list({{"signature", signature},
                     {"genes", wrap_indices(subgroup.genes)},
                     {"limits", subgroup.limits}});
}

// 0 for an array that has no duplicate.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_find_duplicates(SEXP cleaned, double share, double noise, SEXP runner) {
  return wrap_indices(find_duplicates(as_input(cleaned), share, noise, Runner(runner)));
}

// The leading left singular vectors; 0 where there is no variance left.
// [[Rcpp::export(rng = false)]]
SEXP cpp_leading_axes(SEXP cells, int count) {
  const Input x = as_input(cells);
  const Matrix gram(x.cols, x.cols, 0);
  add_gram(x, gram);
  const Matrix vectors(x.cols, std::min<Index>(count, x.cols));
  const Doubles values = leading_eigen(gram, vectors);
  for (Index j = 0; j < vectors.cols; ++j) {
    const double factor = values[j] > 1e-12 * values[0] ? 1 / std::sqrt(values[j]) : 0;
    for (Index i = 0; i < vectors.rows; ++i) vectors(i, j) *= factor;
  }
  const Result axes(x.rows, vectors.cols);
  combine_columns(x, vectors, axes);
  return axes;
}
