#pragma once

#include "core/numeric/matrix.h"

namespace sturdy {

// R's default quantiles; NaN when there are no values.
// The `probabilities` rise, in steps of 0.01 or more.
Doubles quantiles(const double* values, Index count, const Doubles& probabilities);
inline double quantile(const double* values, Index count, double probability) {
  return quantiles(values, count, {probability})[0];
}
inline double median(const Doubles& values) { return quantile(values.data(), length(values), 0.5); }

// The same, as if each value were repeated `mass` times.
Doubles weighted_quantiles(const Doubles& values, const Doubles& mass,
                           const Doubles& probabilities);

// Positions of the `count` largest scores, best first.
Indices best_first(const double* scores, Index size, Index count);

}  // namespace sturdy
