#include "bind.h"
#include "core/score/blend.h"

using namespace sturdy;

namespace {

Rule as_rule(SEXP rule, Index genes, Index classes) {
  Rule out;
  if (!Rf_isNull(field(rule, "slope"))) {
    out.linear = {as_input(field(rule, "slope"), genes, classes),
                  as_input(field(rule, "level"), genes, classes)};
  }
  if (SEXP tables = field(rule, "tables"); !Rf_isNull(tables)) {
    out.table_genes = as_rows(field(tables, "genes"), genes);
    out.tables = as_tables(tables, length(out.table_genes), classes);
  }
  return out;
}

std::optional<ScoreBlender> as_blender(SEXP scorer, const CellModel& model, const CellView& view,
                                       Index classes) {
  if (Rf_isNull(scorer)) return {};
  const Indices markers = as_rows(field(scorer, "markers"), view.genes());
  const auto get_column = [&](const char* name, Index rows) {
    return as_input(field(scorer, name), rows, 1).data;
  };
  const ShiftRobustParameters parameters{
      as_input(field(scorer, "centroids"), length(markers), classes),
      get_column("weight", length(markers)),
      get_column("variance", length(markers)),
      *get_column("shift_variance", 1),
      *get_column("slope", 1),
      kDefaultBeta};
  const double* intercepts = get_column("intercepts", classes);
  return ScoreBlender(parameters, markers, {intercepts, intercepts + classes}, model, view);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_naive_rule(SEXP robust, SEXP range) {
  const Input centre = as_input(field(robust, "centre"));
  const Result slope(centre.rows, centre.cols);
  const Result level(centre.rows, centre.cols);
  Rcpp::NumericVector signal(centre.rows);
  naive_rule(centre, as_column(field(robust, "pooled"), centre.rows),
             as_input(range, centre.rows, kRangeColumns), slope, level, signal.begin());
  return named_list({{"slope", slope}, {"level", level}, {"signal", signal}});
}

// Cleans arrays and scores them, in total or with a column for each gene within each class.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_score_arrays(SEXP view, SEXP stages, SEXP rule, SEXP shift_scorer, int classes,
                            bool by_gene, SEXP runner) {
  const CellView cells = as_view(view);
  const CellModel model = as_cell_model(stages, cells.genes());
  const Rule scoring = as_rule(rule, cells.genes(), classes);
  const std::optional<ScoreBlender> blender = as_blender(shift_scorer, model, cells, classes);
  const Result scores(cells.samples(), by_gene ? cells.genes() * classes : classes);
  const Result diagnostics(kDiagnostics, cells.samples());
  scores.fill(0);
  for_each_arrays(cells, nullptr, model, Runner(runner), diagnostics,
                  [&](const Arrays& block, Index first) {
                    finish_cells(model, block);
                    const Output own = scores.band(first, block.z.cols);
                    if (by_gene) {
                      add_contributions(scoring, {block.value, block.weight}, classes, own);
                    } else {
                      add_scores(scoring, {block.value, block.weight}, own);
                    }
                    if (blender) blender->blend_scores(block, first, by_gene, own);
                  });
  return named_list({{"scores", scores}, {"diagnostics", wrap_diagnostics(diagnostics)}});
}

// NA for a row that has one.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector cpp_row_max(const Rcpp::NumericMatrix& values) {
  const Input table = as_input(values);
  Rcpp::NumericVector most(table.rows, -kInfinity);
  double* out = most.begin();
  for (Index k = 0; k < table.cols; ++k) {
    for (Index i = 0; i < table.rows; ++i) {
      const double value = table(i, k);
      out[i] = std::isnan(value) ? value : std::max(out[i], value);
    }
  }
  return most;
}
