# The reference against which a new sample's scale and shift are measured. Its fields are those of
# AlignmentReference in src/core/preprocess/sample_alignment.h.
new_alignment <- function(median_log_scale, log_scale_tolerance, median_log_z_score_sd,
                          max_log_z_score_sd, max_log_misfit, median_correlation, is_log_scale,
                          is_log_ratio, flatness = compute_flatness(median_correlation),
                          min_blend_weight = 0, full_shift = shift_options$full_shift,
                          clear_log_scale = shift_options$clear_log_scale,
                          raw_span = thresholds$span, raw_value = thresholds$large,
                          raw_fraction = thresholds$few) {
  own_arguments()
}

# Alignment removes a sample's offset, so it is only for features that are in common units.
can_align <- function(stages) {
  normaliser <- stages$normaliser
  !is.null(normaliser$reference) && normaliser$share >= 1 / 2 &&
    nrow(normaliser$reference) >= shift_options$min_feature_count
}

has_log_scale <- function(stages) {
  centres <- stages$cell_model$range[, "centre"]
  !stages$normaliser$negate && mean(centres > thresholds$large) < thresholds$few
}

is_log_ratio <- function(stages, is_signed) is_signed && likeness(nrow(stages$cell_model$range)) > 0

# Returns the lowest and highest of the classes' medians, each moved outwards by `mad_count` MADs.
compute_class_limits <- function(values, labels, mad_count) {
  medians <- tapply(values, labels, stats::median, na.rm = TRUE)
  deviation <- stats::mad(values - medians[labels], na.rm = TRUE)
  range(medians, stats::median(values, na.rm = TRUE), na.rm = TRUE) +
    c(-1, 1) * mad_count * deviation
}

# How far chance alone may raise the log SD of this many values.
compute_chance_log_sd <- function(value_count) shift_options$shift_errors / sqrt(2 * value_count)

# From 1, where the centres explain none of a training sample's variance, to 0.
compute_flatness <- function(correlation) {
  1 - min(correlation^2 / shift_options$clear_correlation, 1)
}

# `diagnostics` are those of training samples with the given `labels`.
fit_alignment <- function(stages, diagnostics, labels) {
  log_scales <- log(diagnostics$variance_ratio) / 2
  if (!can_align(stages) || !any(is.finite(log_scales + diagnostics$log_z_score_sd))) {
    return(NULL)
  }
  median_log_scale <- stats::median(log_scales, na.rm = TRUE)
  scale_limits <- compute_class_limits(log_scales, labels, shift_options$scale_mads)
  median_correlation <- max(stats::median(diagnostics$profile_correlation), 0, na.rm = TRUE)
  # Training samples lie closer to centres that they helped to fit than new samples do.
  optimism <- 2 / length(labels)
  compute_max_log_sd <- function(log_sds, value_count) {
    limit <- compute_class_limits(log_sds, labels, shift_options$shift_mads)[2]
    max(limit, stats::median(log_sds, na.rm = TRUE) + compute_chance_log_sd(value_count)) + optimism
  }
  cell_model <- stages$cell_model
  new_alignment(
    median_log_scale = median_log_scale,
    # With flat centres, the scale of a sample is only that of its noise, which varies more.
    log_scale_tolerance = max(abs(scale_limits - median_log_scale), shift_options$min_log_scale) +
      optimism + 2 * compute_flatness(median_correlation) * shift_options$clear_log_scale,
    median_log_z_score_sd = stats::median(diagnostics$log_z_score_sd, na.rm = TRUE),
    max_log_z_score_sd = compute_max_log_sd(diagnostics$log_z_score_sd, nrow(cell_model$range)),
    max_log_misfit =
      2 * compute_max_log_sd(log(diagnostics$misfit) / 2, sum(cell_model$misfit_weight > 0)),
    median_correlation = median_correlation,
    is_log_scale = has_log_scale(stages) &&
      (stages$normaliser$log || mean(diagnostics$total %% 1 == 0) < 1 / 2),
    is_log_ratio = is_log_ratio(stages, mean(diagnostics$negative_share) > thresholds$signed)
  )
}

# From the samples that taught the imputer, each as if it had been left out.
fit_training_alignment <- function(training) {
  basis <- training$basis
  if (!is.null(basis)) fit_alignment(training, basis$diagnostics, training$y[basis$rows])
}

# From the same samples, as a panel's `stages` see its `features` alone.
fit_panel_alignment <- function(training, stages, features) {
  samples <- training$basis$rows
  if (!is.null(samples)) {
    source <- keep_genes(keep_samples(training$source, samples), features)
    cleaned <- clean_cells(source, training$offsets[samples], stages, integer(), training$runner)
    fit_alignment(stages, cleaned$diagnostics, training$y[samples])
  }
}

# Returns `stages` for values that need no logs: cycle thresholds if `negate`, or else log values.
skip_log_transform <- function(stages, negate = FALSE) {
  normaliser <- stages$normaliser
  if (normaliser$log && !is.null(normaliser$reference)) {
    normaliser$reference[, "centre"] <- stages$cell_model$range[, "centre"]
  }
  stages$normaliser <- replace(normaliser, c("log", "counts", "negate"), list(FALSE, FALSE, negate))
  if (negate && !is.null(stages$cell_model$alignment)) {
    stages$cell_model$alignment$is_log_scale <- FALSE
  }
  stages
}

# Whether each sample looks like cycle thresholds to a model of expression, or the reverse. Flat
# training centres cannot show the direction, so values in the range of Ct must agree with them.
is_reversed <- function(stages, diagnostics) {
  is_raw <- stages$normaliser$log != diagnostics$is_transform_switched
  is_in_ct_range <- !is_raw & diagnostics$total > shift_options$min_mean_ct * diagnostics$present &
    isTRUE(stages$cell_model$alignment$is_log_scale) &
    mean(stages$cell_model$range[, "centre"]) < shift_options$min_mean_ct
  min_correlation <- ifelse(is_in_ct_range, 1, -1) * shift_options$clear_correlation
  # Log ratios may correlate negatively by chance.
  reversed <- diagnostics$profile_correlation < min_correlation & diagnostics$negative_share == 0
  !is.null(stages$cell_model$alignment) & reversed %in% TRUE
}

# Whether each sample was logged or unlogged, or its scale was out by more than samples of one study
# differ.
is_rescaled <- function(diagnostics) {
  diagnostics$is_transform_switched > 0 |
    abs(log(diagnostics$alignment_scale)) > shift_options$clear_log_scale
}

# Whether each sample's z-scores alone give it all of the blend weight. Mild outliers raise the
# misfit too, and can be repaired.
is_shifted <- function(diagnostics, alignment) {
  limit <- if (is.null(alignment)) Inf else alignment$max_log_z_score_sd + alignment$full_shift
  (diagnostics$log_z_score_sd > limit) %in% TRUE
}

# The `features` of `source`, by samples, as `stages` normalise and align them.
read_aligned_values <- function(stages, source, features, runner) {
  join_blocks(join = cbind, map_blocks(source, "samples", runner, function(view, index) {
    cpp_align_samples(view, stages, features, runner)
  }))
}
