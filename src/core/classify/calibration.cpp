#include "core/classify/calibration.h"

#include <cmath>
#include <numeric>

#define STURDY_LANE_CODE "core/classify/calibration_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {
namespace {

// The logs of the slopes that are tried, in units of the scores' spread.
constexpr double kLeast = -4;
constexpr double kStep = 0.5;
constexpr double kHopeless = 50;

// Root mean square of the scores around each array's own mean.
double score_unit(Input scores) {
  double squares = 0;
  for (Index i = 0; i < scores.rows; ++i) {
    double mean = 0;
    for (Index k = 0; k < scores.cols; ++k) mean += scores(i, k) / real(scores.cols);
    for (Index k = 0; k < scores.cols; ++k)
      squares += (scores(i, k) - mean) * (scores(i, k) - mean);
  }
  return std::sqrt(squares / real(scores.rows * scores.cols));
}

// The lowest point of the parabola through the least of the losses and its neighbours.
Calibration lowest_loss(const Doubles& losses, double unit) {
  Index best = 0;
  for (Index s = 1; s < length(losses); ++s) {
    // The margin settles a flat loss the same way whatever the rounding: on the gentler slope.
    if (losses[s] < losses[best] - 1e-9) best = s;
  }
  double shift = 0;
  double loss = losses[best];
  if (best > 0 && best + 1 < length(losses) && losses[best - 1] + losses[best + 1] < kInfinity) {
    const double fall = (losses[best - 1] - losses[best + 1]) / 2;
    shift = fall / (losses[best - 1] + losses[best + 1] - 2 * loss + 1e-8);
    loss -= fall * shift / 2;
  }
  return {std::exp(kLeast + kStep * (real(best) + shift)) / unit, loss};
}

}  // namespace

Calibration calibrate(Input scores, const Classes& classes, const CalibrationOptions& options,
                      double* own_slopes, double* own_losses) {
  const double unit = std::max(score_unit(scores), 1e-9);
  // With more classes, distant ones set the unit, and neighbours need a steeper slope.
  const double most = 3 + std::log(real(classes.count - 1));
  const Matrix losses(scores.rows, 1 + static_cast<Index>((most - kLeast) / kStep));
  const Doubles labels(classes.label.begin(), classes.label.end());
  Doubles total(losses.cols, kInfinity);
  double least = kInfinity;
  // Outwards from the usual slope, until the loss is far beyond what leaving out an array can save.
  const auto usual = static_cast<Index>((options.usual_slope - kLeast) / kStep);
  for (const Index step : {1, -1}) {
    for (Index s = usual + std::min<Index>(step, 0); s >= 0 && s < losses.cols; s += step) {
      const double slope = std::exp(kLeast + kStep * real(s)) / unit;
      const double surprise = kLeast + kStep * real(s) - options.usual_slope;
      STURDY_KERNEL(log_losses)(scores, labels.data(), slope, options, losses.col(s));
      total[s] = std::accumulate(losses.col(s), losses.col(s) + losses.rows,
                                 options.slope_precision * surprise * surprise / 2);
      least = std::min(least, total[s]);
      if (total[s] > least + kHopeless) break;
    }
  }
  Doubles others(losses.cols);
  for (Index i = 0; i < scores.rows; ++i) {
    for (Index s = 0; s < losses.cols; ++s) {
      others[s] = total[s] - (total[s] < kInfinity ? losses(i, s) : 0);
    }
    const Calibration own = lowest_loss(others, unit);
    own_slopes[i] = own.slope;
    own_losses[i] = own.loss;
  }
  return lowest_loss(total, unit);
}

}  // namespace sturdy
