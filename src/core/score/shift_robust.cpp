#include "core/score/shift_robust.h"

#include <array>
#include <cmath>

#include "core/numeric/products.h"

namespace sturdy {

enum MarkerColumn {
  // The mean of the centroids, and the variance of all samples around it.
  kProfile,
  kTotalVariance,
  kLowestCentroid,
  kHighestCentroid,
  // The within-class variance plus that of a shift.
  kResidualVariance,
  kMarkerColumnCount
};

enum AffineSum {
  kWeightSum,
  kValueSum,
  kProfileSum,
  kValueSquares,
  kProfileSquares,
  kProducts,
  kVarianceSum,
  kAffineSumCount
};
using AffineSums = std::array<double, kAffineSumCount>;

// Gives a sample the mean and variance of a training sample.
struct AffineFit {
  double intercept = 0;
  double slope = 0;
  // How much more the mapped sample varies around the profile than a training sample does.
  double excess_variance = 0;
};

}  // namespace sturdy

#define STURDY_LANE_CODE "core/score/shift_robust_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {
namespace {

constexpr int kIterationCount = 4;
// Any two values have a correlation of 1 or -1.
constexpr double kMinValueCount = 3;

AffineFit fit_affine_map(const AffineSums& sums) {
  const auto compute_mean = [&](AffineSum which) { return sums[which] / sums[kWeightSum]; };
  const double value_mean = compute_mean(kValueSum);
  const double profile_mean = compute_mean(kProfileSum);
  const double value_variance = compute_mean(kValueSquares) - value_mean * value_mean;
  const double profile_variance = compute_mean(kProfileSquares) - profile_mean * profile_mean;
  const double covariance = compute_mean(kProducts) - value_mean * profile_mean;
  const double slope = std::sqrt((profile_variance + compute_mean(kVarianceSum)) / value_variance);
  return {profile_mean - slope * value_mean, slope,
          std::max(2 * (profile_variance - slope * covariance), 0.0)};
}

}  // namespace

ShiftRobustScorer::ShiftRobustScorer(const ShiftRobustParameters& parameters)
    : parameters_(parameters),
      centroids_(parameters.centroids.rows, 2 * parameters.centroids.cols),
      markers_(parameters.centroids.rows, kMarkerColumnCount, 0) {
  const Input centroids = parameters.centroids;
  for (Index g = 0; g < centroids.rows; ++g) {
    double squares = 0;
    markers_(g, kLowestCentroid) = kInfinity;
    markers_(g, kHighestCentroid) = -kInfinity;
    for (Index k = 0; k < centroids.cols; ++k) {
      // A correlation ignores the origin, and one among the values avoids cancellation.
      const double centroid = centroids_(g, k) = centroids(g, k) - centroids(0, 0);
      squares += centroids_(g, centroids.cols + k) = centroid * centroid;
      markers_(g, kProfile) += centroid / real(centroids.cols);
      markers_(g, kLowestCentroid) = std::min(markers_(g, kLowestCentroid), centroid);
      markers_(g, kHighestCentroid) = std::max(markers_(g, kHighestCentroid), centroid);
    }
    markers_(g, kTotalVariance) = parameters.variance[g] + squares / real(centroids.cols) -
                                  markers_(g, kProfile) * markers_(g, kProfile);
    markers_(g, kResidualVariance) = parameters.variance[g] + parameters.shift_variance;
  }
}

bool ShiftRobustScorer::score_sample(const double* values, Output scores, Output terms) const {
  const Index class_count = scores.cols;
  const Matrix columns(markers_.rows, 2);
  double* weights = columns.col(0);
  double* deviations = columns.col(1);
  AffineSums sums = STURDY_KERNEL(update_weights)(values, markers_, {}, 0, weights);
  if (sums[kWeightSum] < kMinValueCount) return false;
  for (int iteration = 0; iteration < kIterationCount; ++iteration) {
    const AffineFit fit = fit_affine_map(sums);
    sums = STURDY_KERNEL(update_weights)(values, markers_, fit, parameters_.beta, weights);
  }
  double weight_sum = 0;
  double value_sum = 0;
  for (Index g = 0; g < markers_.rows; ++g) {
    deviations[g] = weights[g] > 0 ? values[g] : 0;
    weight_sum += weights[g] *= parameters_.weight[g];
    value_sum += weights[g] * deviations[g];
  }
  double squares = 0;
  for (Index g = 0; g < markers_.rows; ++g) {
    const double deviation = deviations[g] - value_sum / weight_sum;
    deviations[g] = weights[g] * deviation;
    squares += deviations[g] * deviation;
  }
  const Matrix products(2, centroids_.cols, 0);
  add_inner_products(columns, centroids_, products);
  Doubles means(class_count);
  Doubles factors(class_count);
  for (Index k = 0; k < class_count; ++k) {
    means[k] = products(0, k) / weight_sum;
    const double centroid_squares = products(0, class_count + k) - means[k] * products(0, k);
    factors[k] = parameters_.slope / std::sqrt(squares * centroid_squares);
    if (!std::isfinite(factors[k])) return false;
  }
  for (Index k = 0; k < class_count; ++k) {
    scores(0, k) = factors[k] * products(1, k);
    for (Index g = 0; g < terms.rows; ++g) {
      terms(g, k) = factors[k] * deviations[g] * (centroids_(g, k) - means[k]);
    }
  }
  return true;
}

}  // namespace sturdy
