#pragma once

#include "core/cells/range.h"
#include "core/numeric/transform.h"

// Brings one sample to the scale of the training data, and measures the shift that remains.
namespace sturdy {

// How a sample's normalised values compare with the training centres, over the features that vary.
struct ProfileFit {
  double count = 0;
  double sample_mean = kMissing;
  double centre_mean = kMissing;
  // The sample's variance across features, over that expected of a training sample.
  double variance_ratio = kMissing;
  // The same over the variance of the centres alone.
  double centre_variance_ratio = kMissing;
  double correlation = kMissing;
  // Log SD of the z-scores of the non-zero values. A minority of outliers barely changes it.
  double log_z_score_sd = kMissing;
};

// `raw` and `values` are the sample before and after `transform`.
ProfileFit compare_with_profile(const double* raw, const double* values, const Transform& transform,
                                Input range);

// The distribution of the training samples' ProfileFit. A log scale is log(variance_ratio) / 2.
struct AlignmentReference {
  double median_log_scale = 0;
  // A log scale within this distance of the median is not corrected.
  double log_scale_tolerance = 0;
  double median_log_z_score_sd = 0;
  // The shift is the excess of log_z_score_sd over this value.
  double max_log_z_score_sd = 0;
  // It is also half of the excess of the log misfit, a mean squared residual, over this value.
  double max_log_misfit = 0;
  double median_correlation = 0;
  // How far the centres are too flat to tell a change of scale from a shift, from 0 to 1.
  double flatness = 0;
  // The shift at which the blend weight reaches 1, and the lowest weight of any sample.
  double full_shift = 0;
  double min_blend_weight = 0;
  // Beyond this log scale, a sample is logged or not as its values suggest. They are raw if they
  // span a factor of `raw_span`, and are integers or exceed `raw_value` in `raw_fraction` of the
  // features.
  double clear_log_scale = 0;
  double raw_span = 0;
  double raw_value = 0;
  double raw_fraction = 0;
  // False for a model whose values are large or integers, and yet not logged, or are Ct values.
  bool is_log_scale = false;
  // Whether the training values are log ratios, on enough features for their signs to show it.
  bool is_log_ratio = false;
};

struct Alignment {
  ProfileFit fit;
  // Whether a raw sample was logged for a model that takes no logs, or the reverse.
  bool is_transform_switched = false;
  // The aligned values are (values - intercept) / scale.
  double intercept = 0;
  double scale = 1;
  // The weight of the shift-robust scorer, from 0 to 1.
  double blend_weight = 0;
};

// Overwrites `values`, whose comparison with the profile is `fit`, with the aligned values.
// `raw_sum` is the sum of the `raw` values.
Alignment align_sample(const double* raw, double raw_sum, const ProfileFit& fit,
                       const Transform& transform, Input range, const AlignmentReference& reference,
                       double* values);

// The blend weight that a sample's `misfit` alone calls for. The imputer explains the variation
// within a study, so its residuals show a smaller shift than the z-scores do.
double compute_misfit_weight(double misfit, const AlignmentReference& reference);

}  // namespace sturdy
