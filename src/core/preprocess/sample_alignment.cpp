#include "core/preprocess/sample_alignment.h"

#include <array>
#include <cmath>

#include "core/numeric/order_statistics.h"

namespace sturdy {

enum ProfileSum {
  kCount,
  kValueSum,
  kCentreSum,
  kValueSquares,
  kCentreSquares,
  kProducts,
  kVarianceSum,
  kNonZeroCount,
  // Of the non-zero values' beta-weights, and of their weighted squared z-scores.
  kWeightSum,
  kWeightedSquares,
  kProfileSumCount
};
using ProfileSums = std::array<double, kProfileSumCount>;

}  // namespace sturdy

#define STURDY_LANE_CODE "core/preprocess/sample_alignment_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {
namespace {

// The multiple of the tolerance from which a sample's scale is corrected in full.
constexpr double kFullCorrection = 1.5;

// The beta-weighted SD ignores outliers, but levels off as the true SD grows. The mean weight then
// falls in proportion, and takes over once the outliers would be a majority.
double compute_log_z_score_sd(const ProfileSums& sums) {
  const double weighted_sd = std::sqrt(sums[kWeightedSquares] / sums[kWeightSum]);
  const double growth = sums[kNonZeroCount] / (2 * sums[kWeightSum]);
  return std::log(std::max(growth, weighted_sd * std::max(growth, 1.0)));
}

bool is_raw_sample(const double* raw, Index count, const AlignmentReference& reference) {
  Index present_count = 0;
  Index positive_count = 0;
  Index large_count = 0;
  Index integer_count = 0;
  double min_value = kInfinity;
  double max_value = 0;
  for (Index g = 0; g < count; ++g) {
    if (!std::isfinite(raw[g])) continue;
    ++present_count;
    min_value = std::min(min_value, raw[g]);
    max_value = std::max(max_value, raw[g]);
    if (raw[g] <= 0) continue;
    ++positive_count;
    large_count += static_cast<Index>(raw[g] > reference.raw_value);
    integer_count += static_cast<Index>(raw[g] == std::floor(raw[g]));
  }
  const bool has_large_values = real(large_count) >= reference.raw_fraction * real(present_count);
  return max_value >= reference.raw_span * min_value &&
         (has_large_values || 2 * integer_count > positive_count);
}

// The fraction of values under the detection limit locates that limit among the positive values.
double estimate_pseudocount(const double* raw, Index count) {
  Doubles positive;
  Index undetected_count = 0;
  for (Index g = 0; g < count; ++g) {
    if (raw[g] > 0 && raw[g] < kInfinity) positive.push_back(raw[g]);
    undetected_count += static_cast<Index>(raw[g] <= 0);
  }
  if (undetected_count == 0) return 0;
  const double undetected_fraction =
      real(undetected_count) / real(undetected_count + length(positive));
  return quantile(positive.data(), length(positive), std::min(undetected_fraction, 0.5));
}

// The log of the sample's scale relative to a training sample. Outliers raise its variance but not
// log_z_score_sd, whereas a larger scale raises both, the latter by at least half as much.
double compute_log_scale(const ProfileFit& fit, const AlignmentReference& reference) {
  const double log_scale = std::log(fit.variance_ratio) / 2 - reference.median_log_scale;
  return std::min(log_scale,
                  2 * std::max(fit.log_z_score_sd - reference.median_log_z_score_sd, 0.0));
}

// The part of the log scale to remove: none within the tolerance, and all from kFullCorrection.
double compute_log_correction(const ProfileFit& fit, const AlignmentReference& reference) {
  const double log_scale = compute_log_scale(fit, reference);
  // A sample of low variance that does not follow the centres may just have little noise. One of
  // high variance whose z-scores are as in training may just have outliers.
  const double evidence =
      log_scale < 0 ? fit.correlation / reference.median_correlation
                    : (fit.log_z_score_sd - reference.max_log_z_score_sd) / reference.full_shift;
  const double support = std::min(evidence, 1.0);
  const double excess = support * std::abs(log_scale) / reference.log_scale_tolerance - 1;
  return log_scale * std::clamp(excess / (kFullCorrection - 1), 0.0, 1.0);
}

// Ratios lie around 1 and their logs around 0, with too similar a variance to tell them apart.
bool is_unlogged_ratio(const double* raw, Index count, double mean, double centre_mean) {
  const double log_distance = std::abs(std::log2(mean) - centre_mean);
  return log_distance < std::min(mean - centre_mean, 1.0) &&
         std::none_of(raw, raw + count, [](double value) { return value <= 0; });
}

bool needs_other_transform(const double* raw, double raw_sum, Index count, const ProfileFit& fit,
                           const Transform& transform, const AlignmentReference& reference) {
  if (reference.is_log_ratio && !transform.log &&
      is_unlogged_ratio(raw, count, raw_sum / fit.count, fit.centre_mean)) {
    return true;
  }
  // Outliers can make log values large, but cannot make them integers.
  const bool is_suspect =
      !(std::abs(compute_log_scale(fit, reference)) < reference.clear_log_scale) ||
      (!transform.log && raw_sum == std::floor(raw_sum));
  return is_suspect && is_raw_sample(raw, count, reference) != transform.log;
}

// Sets the sample's mean to that of the centres, and divides its deviations by `scale`.
void rescale_sample(const double* raw, const Transform& transform, Input range, double scale,
                    Alignment& alignment, double* values) {
  const double intercept = alignment.fit.sample_mean - scale * alignment.fit.centre_mean;
  for (Index g = 0; g < range.rows; ++g) {
    if (transform.has_offset(g)) values[g] = (values[g] - intercept) / scale;
  }
  alignment.intercept += alignment.scale * intercept;
  alignment.scale *= scale;
  alignment.fit = compare_with_profile(raw, values, transform, range);
}

double compute_blend_weight(const Alignment& alignment, const AlignmentReference& reference) {
  const double scale_change = std::abs(std::log(alignment.scale)) +
                              (alignment.is_transform_switched ? reference.clear_log_scale : 0);
  // Shrinking a sample with outliers hides its shift from the z-scores, but not from its
  // correlation with the centres, which a mere change of scale leaves as it was.
  const double correlation_log_sd =
      reference.median_log_z_score_sd +
      std::log((1 - alignment.fit.correlation) / (1 - reference.median_correlation)) / 2;
  const double hidden_log_sd = std::max(0.0, correlation_log_sd - alignment.fit.log_z_score_sd) *
                               std::min(scale_change / reference.clear_log_scale, 1.0);
  const double excess = alignment.fit.log_z_score_sd + hidden_log_sd - reference.max_log_z_score_sd;
  // Outliers only widen a sample, so one that stays far too narrow is from another platform.
  const double narrowness = -compute_log_scale(alignment.fit, reference) -
                            kFullCorrection * reference.log_scale_tolerance;
  const double shift = std::max({0.0, excess, narrowness}) + reference.flatness * scale_change;
  return std::max(reference.min_blend_weight, std::min(shift / reference.full_shift, 1.0));
}

}  // namespace

ProfileFit compare_with_profile(const double* raw, const double* values, const Transform& transform,
                                Input range) {
  const ProfileSums sums = STURDY_KERNEL(sum_profile)(raw, values, transform.shifted, range);
  const double sample_mean = sums[kValueSum] / sums[kCount];
  const double centre_mean = sums[kCentreSum] / sums[kCount];
  // Rounding can take this just below 0.
  const double sample_squares = std::abs(sums[kValueSquares] - sample_mean * sums[kValueSum]);
  const double centre_squares = sums[kCentreSquares] - centre_mean * sums[kCentreSum];
  const double products = sums[kProducts] - sample_mean * sums[kCentreSum];
  return {sums[kCount],
          sample_mean,
          centre_mean,
          sample_squares / (centre_squares + sums[kVarianceSum]),
          sample_squares / centre_squares,
          products / std::sqrt(sample_squares * centre_squares),
          compute_log_z_score_sd(sums)};
}

Alignment align_sample(const double* raw, double raw_sum, const ProfileFit& fit,
                       const Transform& transform, Input range, const AlignmentReference& reference,
                       double* values) {
  const Index count = range.rows;
  Alignment alignment{fit};
  if (reference.is_log_scale &&
      needs_other_transform(raw, raw_sum, count, fit, transform, reference)) {
    std::copy_n(raw, count, values);
    if (!transform.log) Transform{true, estimate_pseudocount(raw, count)}.apply(values, count, 0);
    alignment = {compare_with_profile(raw, values, transform, range), true};
    rescale_sample(raw, transform, range, 1, alignment, values);
  }
  const double log_correction = compute_log_correction(alignment.fit, reference);
  if (std::isnormal(log_correction)) {
    const Alignment unscaled = alignment;
    const Doubles unscaled_values(values, values + count);
    rescale_sample(raw, transform, range, std::exp(log_correction), alignment, values);
    // The variance of a noisy sample with outliers overstates its scale.
    if (log_correction > 0 && alignment.fit.log_z_score_sd > unscaled.fit.log_z_score_sd) {
      alignment = unscaled;
      std::copy(unscaled_values.begin(), unscaled_values.end(), values);
    }
  }
  alignment.blend_weight = compute_blend_weight(alignment, reference);
  return alignment;
}

double compute_misfit_weight(double misfit, const AlignmentReference& reference) {
  const double shift = (std::log(misfit) - reference.max_log_misfit) / 2;
  return std::min(std::max(0.0, shift / reference.full_shift), 1.0);
}

}  // namespace sturdy
