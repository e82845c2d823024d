#include "core/train/marker_weights.h"

#include <cmath>

namespace sturdy {
namespace {

// A feature's weight rises as the power 1.5 of its standardised difference. Dividing by the root
// of the pair's distance keeps the markers of distant classes from outweighing the others.
void add_pair_weights(const ClassProfiles& profiles, const MarkerOptions& options, Index a, Index b,
                      Doubles& pair_weights, double* totals) {
  double distance = 0;
  for (Index g = 0; g < length(pair_weights); ++g) {
    const double difference = std::abs(profiles.mean(g, a) - profiles.mean(g, b));
    const double standard_error =
        std::sqrt(profiles.variance[g] * (1 / profiles.count(g, a) + 1 / profiles.count(g, b)));
    const double shrinkage = std::max(0.0, 1 - options.min_z_score * standard_error / difference);
    const double effect = difference / std::sqrt(profiles.variance[g] + options.shift_variance);
    pair_weights[g] = shrinkage * effect * std::sqrt(effect);
    distance += pair_weights[g] * effect * effect;
  }
  const double factor = distance > 0 ? 1 / std::sqrt(distance) : 0;
  for (Index g = 0; g < length(pair_weights); ++g) totals[g] += factor * pair_weights[g];
}

}  // namespace

Doubles compute_marker_weights(const ClassProfiles& profiles, const MarkerOptions& options,
                               const Executor& executor) {
  const Index feature_count = profiles.mean.rows;
  const Index class_count = profiles.mean.cols;
  const Matrix by_class(feature_count, class_count, 0);
  executor.run(class_count, real(feature_count * class_count * class_count), [&](Index a, Index) {
    Doubles pair_weights(feature_count);
    for (Index b = 0; b < a; ++b) {
      add_pair_weights(profiles, options, a, b, pair_weights, by_class.col(a));
    }
  });
  Doubles weights(feature_count);
  for (Index g = 0; g < feature_count; ++g) {
    for (Index k = 0; k < class_count; ++k) weights[g] += by_class(g, k);
    weights[g] /= profiles.variance[g] + options.shift_variance;
  }
  return weights;
}

}  // namespace sturdy
