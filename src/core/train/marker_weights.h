#pragma once

#include "core/numeric/executor.h"

namespace sturdy {

// Each matrix has a row per feature.
struct ClassProfiles {
  // A column per class.
  Input mean;
  Input count;
  // The within-class variance.
  const double* variance;
};

struct MarkerOptions {
  // The variance of a feature's shift on another platform.
  double shift_variance = 0;
  // A difference between two class means is soft-thresholded at this many standard errors.
  double min_z_score = 0;
};

// Each feature's weight in the shift-robust scorer: its sum over all pairs of classes.
Doubles compute_marker_weights(const ClassProfiles& profiles, const MarkerOptions& options,
                               const Executor& executor);

}  // namespace sturdy
