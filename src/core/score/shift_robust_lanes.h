// Sets each value's beta-weight from its distance to the interval that the centroids span, after
// the affine map in `fit`. Returns the weighted sums for the next fit.
inline AffineSums update_weights(const double* values, const Input& markers, const AffineFit& fit,
                                 double beta, double* weights) {
  std::array<Vec, kAffineSumCount> sums{};
  for (Index g = 0; g < markers.rows; g += kLanes) {
    const Index left = markers.rows - g;
    const Vec value = load(values + g, left, kMissing);
    const Vec x = if_finite(value, value, Vec{});
    const Vec mapped = fit.intercept + fit.slope * x;
    const Vec below = load(&markers(g, kLowestCentroid), left) - mapped;
    const Vec above = mapped - load(&markers(g, kHighestCentroid), left);
    const Vec distance = max(max(below, above), Vec{});
    const Vec variance = load(&markers(g, kResidualVariance), left, 1) + fit.excess_variance;
    const Vec weight = is_finite(value) * exp_negative(-beta / 2 * distance * distance / variance);
    const Vec profile = load(&markers(g, kProfile), left);
    store(weights + g, weight, left);
    sums[kWeightSum] += weight;
    sums[kValueSum] += weight * x;
    sums[kProfileSum] += weight * profile;
    sums[kValueSquares] += weight * x * x;
    sums[kProfileSquares] += weight * profile * profile;
    sums[kProducts] += weight * x * profile;
    sums[kVarianceSum] += weight * load(&markers(g, kTotalVariance), left);
  }
  AffineSums totals{};
  for (Index j = 0; j < kAffineSumCount; ++j) totals[j] = sum(sums[j]);
  return totals;
}
