# The constants of alignment, the shift-robust scorer and adaptation. `vignette("methods")` has
# their equations.
shift_options <- list(
  # Samples are aligned to a model that reads this many features and removes half of the offset.
  min_feature_count = 10,
  # A sample's scale is corrected beyond this many MADs of the training samples' log scales, and
  # never for less than `min_log_scale`.
  scale_mads = 3,
  min_log_scale = 0.15,
  # A sample is shifted beyond this many MADs of the training samples' log SDs, and this many
  # standard errors. At `full_shift` beyond that, the shift-robust scorer has all of the weight.
  shift_mads = 1.5,
  shift_errors = 2.25,
  full_shift = 0.2,
  # Samples of one study never differ by this log scale.
  clear_log_scale = 0.33,
  # A correlation with the training centres beyond this shows which way a sample's values run.
  # Cycle thresholds have at least this mean, and log expression less.
  clear_correlation = 0.6,
  min_mean_ct = 18,
  # Markers differ by this many standard errors, and there are at most so many of them, and
  # of the other features that fix the offset.
  min_z_score = 1.5,
  max_marker_count = 1000,
  max_background_count = 200,
  # The mean log odds of the true class that the shift-robust scorer approaches. With
  # `few_markers` markers it is half of that, as their shifts do not average out.
  max_margin = 12,
  few_markers = 50,
  # The shifts of a cohort, in within-class SDs, between which adaptation goes from none to full.
  cohort_shifts = c(0.25, 0.5),
  # The prior variance of a cohort's intercepts, as a fraction of the mean squared score, for each
  # unit of its squared shift.
  intercept_variance = 0.1,
  # The root mean square to which a cohort's scores are scaled while its intercepts are fitted.
  score_rms = 2,
  # Labelled samples are taken to keep at least this fraction of the margin seen in training.
  min_margin_fraction = 1 / 3
)
