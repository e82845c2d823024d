#include "bind.h"
#include "core/cells/imputer.h"
#include "core/cells/replicates.h"
#include "core/cells/subgroups.h"
#include "core/cells/survey.h"

using namespace sturdy;

namespace {

// The names of RangeColumn, in its order.
Result new_range(Index genes) {
  return {genes,
          {"centre", "precision", "low", "high", "low_precision", "high_precision", "tie_floor",
           "typical"}};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP cpp_survey_genes(SEXP view, double large, SEXP runner) {
  const CellView cells = as_view(view);
  const Result out(cells.genes(), {"present", "large", "negative", "fractional", "positive",
                                   "least", "most", "mean", "negative_sum", "squares", "cubes"});
  survey_genes(cells, large, Runner(runner), out);
  return out;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_content_keys(SEXP view, SEXP runner) {
  return content_keys(as_view(view), Runner(runner));
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_array_offsets(SEXP view, SEXP transform, SEXP runner) {
  const CellView cells = as_view(view);
  const Result out(cells.samples(), 1);
  array_offsets(cells, as_transform(transform, cells.genes()),
                as_input(field(transform, "reference"), cells.genes(), kReferenceColumns),
                Runner(runner), out.data);
  return out;
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_range(SEXP robust, SEXP class_shares, double beta, double alike, SEXP runner) {
  const Doubles shares = as_doubles(class_shares);
  const auto part = [&](const char* name, Index rows, Index cols) {
    return as_output(field(robust, name), rows, cols);
  };
  const Output centre = part("centre", kAny, length(shares));
  const Index genes = centre.rows;
  const Result out = new_range(genes);
  build_range({centre,
               part("scale", genes, centre.cols),
               part("pooled", genes, 1),
               part("floor", genes, 1),
               part("present", genes, 1),
               {}},
              shares, {beta, alike}, Runner(runner), out);
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_imputer(SEXP view, SEXP offsets, SEXP stages, SEXP held, SEXP predictors,
                           int rank, double beta, double alike, SEXP runner) {
  const CellView cells = as_view(view);
  const Index genes = cells.genes();
  const Index arrays = cells.samples();
  const Result diagnostics(kDiagnostics, arrays);
  const Result loadings(genes, std::min<Index>(rank, arrays));
  const Result leverage(genes, 1);
  const Result range = new_range(genes);
  HeldCells& to = as_held_cells(held);
  if (to.value.rows != genes || to.value.cols != arrays) Rcpp::stop("The cells do not fit.");
  const Matrix room(genes, 2 * arrays);
  const Arrays block{room.columns(0, arrays), to.value, room.columns(arrays, arrays), diagnostics};
  const Indices all = all_indices(genes);
  std::vector<FarCells> far(arrays);
  ImputerOutput out{loadings, leverage.data, range, {}};
  CellModel model = as_cell_model(stages, genes);
  model.imputer = {as_rows(predictors, genes), {}, nullptr, {}, {}};
  fit_imputer(cells, as_column(offsets, arrays), model, {beta, alike}, Runner(runner), block, out,
              [&](const Arrays& array, Index i) {
                to.store(i, array, all);
                far[i] = far_cells(array.z.data, genes);
              });
  const Rcpp::List imputer =
      named_list({{"predictors", predictors},
                  {"loadings", loadings},
                  {"leverage", leverage},
                  {"range", range},
                  {"mild_rates", Doubles(out.mild_rates.begin(), out.mild_rates.end())}});
  return named_list(
      {{"imputer", imputer}, {"far", far}, {"diagnostics", wrap_diagnostics(diagnostics)}});
}

// The cleaned cells of the genes in `keep`, and each array's diagnostics.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_clean_cells(SEXP view, SEXP offsets, SEXP stages, SEXP keep, SEXP runner) {
  const CellView cells = as_view(view);
  const CellModel model = as_cell_model(stages, cells.genes());
  const Indices genes = as_indices(keep, cells.genes());
  const Result value(length(genes), cells.samples());
  const Result weight(length(genes), cells.samples());
  const Result diagnostics(kDiagnostics, cells.samples());
  for_each_arrays(cells, as_column(offsets, cells.samples()), model, Runner(runner), diagnostics,
                  [&](const Arrays& block, Index first) {
                    finish_cells(model, block);
                    pick_rows(block.value, genes, value.columns(first, block.z.cols));
                    pick_rows(block.weight, genes, weight.columns(first, block.z.cols));
                  });
  return named_list(
      {{"value", value}, {"weight", weight}, {"diagnostics", wrap_diagnostics(diagnostics)}});
}

// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector cpp_find_replicates(SEXP value, SEXP y, double ratio, SEXP runner) {
  const Input cells = as_input(value);
  const Indices group = find_replicates(cells, as_classes(y, cells.cols), ratio, Runner(runner));
  return {group.begin(), group.end()};
}
