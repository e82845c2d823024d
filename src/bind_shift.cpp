#include "bind.h"
#include "core/train/class_moments.h"
#include "core/train/marker_weights.h"

using namespace sturdy;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_class_moments(SEXP view, SEXP normaliser, SEXP offsets, SEXP y, SEXP bounds,
                             SEXP runner) {
  const CellView cells = as_view(view);
  const Classes classes = as_classes(y, cells.samples());
  const Result count(cells.genes(), classes.count);
  const Result mean(cells.genes(), classes.count);
  const Result squares(cells.genes(), classes.count);
  class_moments(cells, as_transform(normaliser, cells.genes()), as_column(offsets, cells.samples()),
                classes, as_input(bounds, cells.genes(), 2), Runner(runner),
                {count, mean, squares});
  return named_list({{"count", count}, {"mean", mean}, {"squares", squares}});
}

// [[Rcpp::export(rng = false)]]
std::vector<double> cpp_compute_marker_weights(SEXP mean, SEXP count, SEXP variance,
                                               double shift_variance, double min_z_score,
                                               SEXP runner) {
  const Input means = as_input(mean);
  const ClassProfiles profiles{means, as_input(count, means.rows, means.cols),
                               as_input(variance, means.rows, 1).data};
  return compute_marker_weights(profiles, {shift_variance, min_z_score}, Runner(runner));
}

// The values of some `features` as the model sees them, before any outlier is weighted.
// [[Rcpp::export(rng = false)]]
SEXP cpp_align_samples(SEXP view, SEXP stages, SEXP features, SEXP runner) {
  const CellView samples = as_view(view);
  const CellModel model = as_cell_model(stages, samples.genes());
  const Indices rows = as_rows(features, samples.genes());
  const OffsetFinder offset_of(model.transform, model.reference);
  const Result values(length(rows), samples.samples());
  for_each_block(samples, Runner(runner), [&](Output block, Index first, Index) {
    const Matrix raw(block.rows, 1);
    const Matrix diagnostics(kDiagnostics, 1);
    Doubles scratch;
    for (Index i = 0; i < block.cols; ++i) {
      diagnostics(kOffset, 0) = offset_of(block.col(i), scratch);
      normalise_sample(model, block.rows, true, {block.columns(i, 1), raw, {}, diagnostics});
    }
    pick_rows(block, rows, values.columns(first, block.cols));
  });
  return values;
}
