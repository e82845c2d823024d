#pragma once

#include "core/numeric/classes.h"

namespace sturdy {

struct CalibrationOptions {
  Doubles log_prior;
  // The share of labels taken to be random, which bounds what one wrong label can cost.
  double noise = 0;
  // The share of each target that is spread over all classes, against overconfidence.
  double smoothing = 0;
  // A normal prior on the log of the slope, in units of the scores' spread.
  double usual_slope = 0;
  double slope_precision = 0;
};

struct Calibration {
  double slope;
  double loss;
};

// The multiplier of held-out scores, arrays by classes, that gives the least log loss.
// `own_slopes` and `own_losses` get the same for each array, from the other arrays alone.
Calibration calibrate(Input scores, const Classes& classes, const CalibrationOptions& options,
                      double* own_slopes, double* own_losses);

}  // namespace sturdy
