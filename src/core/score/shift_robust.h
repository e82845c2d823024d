#pragma once

#include "core/numeric/matrix.h"

// Naive Bayes on marker genes for a sample with its own unknown offset and scale. Maximising the
// likelihood over those two leaves a weighted correlation with each class's centroid.
namespace sturdy {

// Each array has a row per marker.
struct ShiftRobustParameters {
  // A column per class.
  Input centroids;
  const double* weight = nullptr;
  // The within-class variance, and the variance of a feature's shift on another platform.
  const double* variance = nullptr;
  double shift_variance = 0;
  // Converts a correlation to log evidence.
  double slope = 0;
  double beta = 0;
};

class ShiftRobustScorer {
 public:
  explicit ShiftRobustScorer(const ShiftRobustParameters& parameters);

  // Fills `scores`, a row with a column per class, from the markers' `values`, which may be
  // missing. Unless `terms` is empty, it gets each marker's part of each score. Returns false,
  // and sets neither, if the values that are present cannot give a correlation.
  bool score_sample(const double* values, Output scores, Output terms) const;

 private:
  ShiftRobustParameters parameters_;
  // The centroids less their mean, and then their squares.
  Matrix centroids_;
  // The columns of MarkerColumn.
  Matrix markers_;
};

}  // namespace sturdy
