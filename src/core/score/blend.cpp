#include "core/score/blend.h"

#include <cmath>
#include <utility>

namespace sturdy {

ScoreBlender::ScoreBlender(const ShiftRobustParameters& parameters, Indices markers,
                           Doubles intercepts, const CellModel& model, const CellView& view)
    : scorer_(parameters),
      marker_weights_(parameters.weight),
      markers_(std::move(markers)),
      intercepts_(std::move(intercepts)),
      model_(model),
      view_(view) {}

void ScoreBlender::read_markers(const double* z_scores, Index sample, double* values) const {
  // Another platform has another detection limit, so a missing value does not count as a low one.
  const Matrix raw(model_.censored != nullptr ? view_.genes() : 0, 1);
  if (!raw.empty()) view_.read(0, sample, raw);
  for (Index m = 0; m < length(markers_); ++m) {
    const Index g = markers_[m];
    const bool is_filled = !raw.empty() && !std::isfinite(raw(g, 0));
    values[m] =
        is_filled ? kMissing : model_.range(g, kCentre) + z_scores[g] / model_.range(g, kPrecision);
  }
}

void ScoreBlender::blend_scores(const Arrays& block, Index first, bool by_feature,
                                Output scores) const {
  const Index class_count = length(intercepts_);
  const Matrix values(length(markers_), 1);
  const Matrix robust_scores(1, class_count);
  const Matrix terms(by_feature ? length(markers_) : 0, class_count);
  for (Index i = 0; i < scores.rows; ++i) {
    double& weight = block.diagnostics(kBlendWeight, i);
    if (weight == 0) continue;
    read_markers(block.z.col(i), first + i, values.data);
    if (!scorer_.score_sample(values.data, robust_scores, terms)) {
      weight = 0;
      continue;
    }
    for (Index j = 0; j < scores.cols; ++j) scores(i, j) *= 1 - weight;
    for (Index k = 0; k < class_count; ++k) {
      if (!by_feature) scores(i, k) += weight * (robust_scores(0, k) + intercepts_[k]);
      // The markers' weights sum to 1, so they divide the intercept among the terms.
      for (Index m = 0; m < terms.rows; ++m) {
        scores(i, k * view_.genes() + markers_[m]) +=
            weight * (terms(m, k) + marker_weights_[m] * intercepts_[k]);
      }
    }
  }
}

}  // namespace sturdy
