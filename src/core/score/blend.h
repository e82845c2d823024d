#pragma once

#include "core/cells/cell_model.h"
#include "core/score/shift_robust.h"

namespace sturdy {

// Moves each sample's scores towards those of the shift-robust scorer, by its kBlendWeight.
class ScoreBlender {
 public:
  // `markers` index the features of `model` and `view`. `intercepts` has an entry per class.
  ScoreBlender(const ShiftRobustParameters& parameters, Indices markers, Doubles intercepts,
               const CellModel& model, const CellView& view);

  // `scores` has a row for each sample of `block`, which starts at sample `first` of the view, and
  // a column for each class or, if `by_feature`, for each feature within each class. Sets
  // kBlendWeight to 0 for a sample that the scorer cannot score.
  void blend_scores(const Arrays& block, Index first, bool by_feature, Output scores) const;

 private:
  void read_markers(const double* z_scores, Index sample, double* values) const;

  ShiftRobustScorer scorer_;
  const double* marker_weights_;
  Indices markers_;
  Doubles intercepts_;
  const CellModel& model_;
  const CellView& view_;
};

}  // namespace sturdy
