inline ProfileSums sum_profile(const double* raw, const double* values, const double* shifted,
                               const Input& range) {
  std::array<Vec, kProfileSumCount> sums{};
  for (Index g = 0; g < range.rows; g += kLanes) {
    const Index left = range.rows - g;
    const Vec value = load(values + g, left, kMissing);
    const Vec centre = load(&range(g, kCentre), left);
    const Vec inverse_sd = load(&range(g, kPrecision), left);
    const Vec z_score = (value - centre) * inverse_sd;
    const Vec mask = is_finite(z_score) * (shifted != nullptr ? load(shifted + g, left) : splat(1));
    const Vec x = mask > 0 ? value : Vec{};
    const Vec c = mask * centre;
    sums[kCount] += mask;
    sums[kValueSum] += x;
    sums[kCentreSum] += c;
    sums[kValueSquares] += x * x;
    sums[kCentreSquares] += c * c;
    sums[kProducts] += x * c;
    sums[kVarianceSum] += mask > 0 ? 1 / (inverse_sd * inverse_sd) : Vec{};
    const Vec non_zero = load(raw + g, left) != 0 ? mask : Vec{};
    const Vec squared_z_score = mask > 0 ? min(z_score * z_score, splat(1e12)) : Vec{};
    const Vec weight = non_zero * exp_negative(squared_z_score * (-kDefaultBeta / 2));
    sums[kNonZeroCount] += non_zero;
    sums[kWeightSum] += weight;
    sums[kWeightedSquares] += weight * squared_z_score;
  }
  ProfileSums totals{};
  for (Index j = 0; j < kProfileSumCount; ++j) totals[j] = sum(sums[j]);
  return totals;
}
