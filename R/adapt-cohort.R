# Fits the adaptation of a model to one cohort; see new_adaptation().

# The result of score_genes(), with `scores` at equal priors that sum to 0 for each sample.
score_cohort <- function(model, source, runner) {
  model$prior_given <- TRUE
  result <- score_genes(model, source, runner, by_gene = FALSE)
  scores <- add_intercepts(result$scores, class_bias_of(model))
  replace(result, "scores", list(scores - rowMeans(scores)))
}

remove_alignment <- function(model) {
  model["shift_scorer"] <- list(NULL)
  map_stages(model, function(stages, features) {
    stages$cell_model["alignment"] <- list(NULL)
    stages
  })
}

# `labels` are NA where unknown.
fit_adaptation <- function(model, source, labels, runner) {
  sample_count <- n_samples(source)
  unadapted <- score_cohort(model, source, runner)
  if (mean(unadapted$refusal %in% "reversed") > 1 / 2) {
    abort("Cannot adapt to {.arg newdata}.", paste0(refusals[["reversed"]], "."))
  }
  fractions <- count_class_fractions(unadapted$scores, labels)
  # A sample whose values are all outliers may only need the cohort's normaliser.
  is_measured <- unadapted$diagnostics$present > 0 & !is_blank_array(model, unadapted$diagnostics)
  source <- keep_samples(source, which(is_measured))
  labels <- labels[is_measured]
  check_cohort_size(length(labels) > 1, sample_count)

  transform <- select_cohort_transform(model$whole_array %||% model, source, runner)$normaliser
  moments <- compute_cohort_moments(model$profiles, transform, source, runner)
  check_cohort_size(!is.na(moments$scale), sample_count)
  shift <- measure_cohort_shift(model, moments, fractions, length(labels))
  strength <- ramp(sqrt(shift^2 + log(moments$scale)^2), shift_options$cohort_shifts)

  # The class fractions come from the scorer that a shift disturbs least. Without that scorer, they
  # come from the tuned rule on the centred cohort.
  has_scorer <- !is.null(model$shift_scorer)
  scores <- if (!has_scorer) {
    equal_fractions <- proportions(rep(1, length(fractions)))
    centring <- fit_cohort_normaliser(model, transform, moments, equal_fractions, strength)
    score_cohort(apply_normaliser(model, centring), source, runner)$scores
  } else {
    rescore_with_weight(model, unadapted, is_measured, strength, source, runner)
  }
  margin <- compute_margin(model$calibration$scores, model$calibration$label) *
    (model$shift_scorer$margin_ratio %||% 1)
  marker_count <- model$shift_scorer$marker_count %||% Inf
  variance <- shift_options$intercept_variance * shift^2 * compute_shift_inflation(marker_count)
  scores <- add_intercepts(scores, fit_intercepts(scores, labels, variance, margin))
  fractions <- count_class_fractions(scores, labels)

  normaliser <- fit_cohort_normaliser(model, transform, moments, fractions, strength)
  absence_weight <- has_scorer * compute_absence_weight(model, source)
  marker_fraction <- max(has_scorer * strength / 2, absence_weight)
  new_adaptation(
    samples = sample_count, labelled = sum(!is.na(labels)), shift = shift, scale = normaliser$scale,
    mix = estimate_class_mix(scores, labels, variance), absent = which(is.na(source$genes)),
    centres = cbind(training = rowMeans(model$profiles$mean), cohort = moments$mean),
    strength = max(strength, absence_weight),
    update = fit_model_update(model, normaliser, scores, marker_fraction, strength, source, runner)
  )
}

# The scores of the samples that are `is_used` in `result`, and are those of `source`, with a blend
# weight of at least `weight`. Only those with a lower one are scored again.
rescore_with_weight <- function(model, result, is_used, weight, source, runner) {
  scores <- result$scores[is_used, , drop = FALSE]
  samples <- which(result$blend_weight[is_used] < weight)
  if (length(samples) > 0) {
    blended <- raise_blend_weight(model, weight)
    scores[samples, ] <- score_cohort(blended, keep_samples(source, samples), runner)$scores
  }
  scores
}

check_cohort_size <- function(is_large_enough, sample_count) {
  if (!is_large_enough) {
    abort(
      "{.arg newdata} must contain at least 2 non-identical samples; it has {sample_count}.",
      "Use {.fn predict} to classify a single sample."
    )
  }
}

# On the normalised cohort, the linearised shift-robust scorer gets the mean and spread of `scores`,
# and the tuned rule at most their size. The first has `marker_fraction` of the weight.
fit_model_update <- function(model, normaliser, scores, marker_fraction, strength, source, runner) {
  normalised <- remove_alignment(apply_normaliser(model, normaliser))
  tuned <- score_cohort(normalised, source, runner)
  size_ratio <- min(compute_rms(scores) / compute_rms(tuned$scores), 1)
  marker_weight <- 0
  intercepts <- numeric(ncol(scores))
  if (marker_fraction > 0) {
    normalised$rule <- linearise_shift_scorer(model$shift_scorer, normalised$cell_model$range)
    marker_scores <- score_genes(normalised, source, runner, by_gene = FALSE)$scores
    marker_weight <- marker_fraction *
      compute_rms(centre_columns(scores)) / compute_rms(centre_columns(marker_scores))
    intercepts <- marker_fraction * colMeans(scores) - marker_weight * colMeans(marker_scores)
  }
  qc <- list(
    read = fit_cohort_qc(model, tuned$diagnostics, strength),
    all = if (!is.null(model$whole_array)) fit_cohort_qc(model$whole_array, tuned$judged, strength)
  )
  tuned_weight <- (1 - marker_fraction) * size_ratio^strength
  new_model_update(normaliser, tuned_weight, marker_weight, intercepts, qc)
}

# The cohort's own samples become the reference for quality control and alignment. A class that it
# lacks may lie further out, so no limit tightens.
fit_cohort_qc <- function(stages, diagnostics, strength) {
  loosen_limit <- function(old, new) old + strength * max(new - old, 0, na.rm = TRUE)
  baseline <- new_baseline(diagnostics, held_out = FALSE)
  alignment <- stages$cell_model$alignment
  cohort_alignment <- fit_alignment(stages, diagnostics, one_fold(diagnostics$present))
  if (!is.null(alignment) && !is.null(cohort_alignment)) {
    limits <- c("log_scale_tolerance", "max_log_z_score_sd", "max_log_misfit")
    alignment[limits] <- Map(loosen_limit, alignment[limits], cohort_alignment[limits])
    medians <- c("median_log_scale", "median_log_z_score_sd", "median_correlation", "flatness")
    alignment[medians] <-
      Map(\(old, new) old + strength * (new - old), alignment[medians], cohort_alignment[medians])
  }
  list(baseline = Map(loosen_limit, stages$cell_model$baseline, baseline), alignment = alignment)
}
