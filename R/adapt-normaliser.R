# Estimates how a cohort's features differ from those of training.

# Returns `stages` with the transform that the cohort needs to reach their scale.
select_cohort_transform <- function(stages, source, runner) {
  normaliser <- stages$normaliser
  if (!has_log_scale(stages)) {
    return(stages)
  }
  survey <- survey_some_genes(source, runner)
  if (normaliser$log) {
    is_raw <- is_whole(survey) || mean(is_large(survey)) >= thresholds$few
    return(if (is_raw) stages else skip_log_transform(stages))
  }
  if (is.null(why_not_raw(survey)) && !is_signed(survey)) {
    scale <- log_scale(source, survey_genes(source, runner), TRUE, FALSE, quiet = TRUE)$stage
    normaliser[scale_fields] <- scale[scale_fields]
    genes <- reference_genes(normaliser)
    if (length(genes) > 0) {
      references <- keep_genes(source, genes)
      robust <- robust_fit(references, NULL, new_normaliser(TRUE), NULL, default_beta, runner)
      normaliser$reference[genes, "centre"] <- robust$centre
    }
  }
  replace(stages, "normaliser", list(normaliser))
}

# Each feature's `mean` and `variance` in the cohort, and the cohort's `scale` relative to training.
compute_cohort_moments <- function(profiles, normaliser, source, runner) {
  cohort <- list(source = source, runner = runner, normaliser = normaliser)
  # Subtracting offsets breaks the ties among zeros, which bound each feature's scale.
  if (!normaliser$log) {
    cohort$tie_floor <- fit_genes(cohort, NULL, default_beta)$floor
  }
  cohort$offsets <- array_offsets(cohort)
  robust <- fit_genes(cohort, NULL, default_beta)
  # A small class may lie outside the range of the rest by the distance between the classes.
  class_distance <- row_max(profiles$mean) + row_max(-profiles$mean)
  rough_scale <- stats::median(c(robust$pooled) / sqrt(profiles$variance), na.rm = TRUE)
  margin <- rough_scale * (2 * class_distance + sqrt(profiles$variance))
  moments <- compute_class_moments(
    cohort, one_fold(source$samples), compute_outlier_bounds(robust, margin)
  )
  total_variance <- compute_total_variance(profiles)
  # Wilson and Hilferty's median of a variance estimate, relative to its mean.
  ratios <- moments$variance / total_variance / (1 - 2 / (9 * moments$df))^3
  is_variable <- moments$variance > 0 &
    total_variance >= compute_typical_variance(profiles$variance) / 2
  scale <- sqrt(stats::median(ratios[which(is_variable)]))
  mean <- replace(c(moments$mean), is.na(profiles$variance), NA)
  list(mean = mean, variance = moments$variance, scale = scale)
}

# The variance of each feature in a study with classes of equal size.
compute_total_variance <- function(profiles) {
  profiles$variance + rowMeans((profiles$mean - rowMeans(profiles$mean))^2)
}

# The root mean square distance of the cohort's means from those expected at these class
# `fractions`, in within-class SDs, less what the sampling of both studies explains.
measure_cohort_shift <- function(model, moments, fractions, sample_count) {
  profiles <- model$profiles
  scale <- if (is.null(model$normaliser$reference)) 1 else moments$scale
  differences <- compute_differences(model, moments$mean / scale, fractions)$feature
  pooling_weight <- likeness(length(differences))
  variance <- (profiles$variance + pooling_weight * compute_typical_variance(profiles$variance)) /
    (1 + pooling_weight)
  sampling_variance <- 1 / sample_count + sum(fractions^2 / model$counts)
  sqrt(max(mean(differences^2 / variance, na.rm = TRUE) - 2 * sampling_variance, 0))
}

# Splits `means`, less those expected at these class `fractions`, into the `offset` that the model
# removes from every sample and a part for each `feature`.
compute_differences <- function(model, means, fractions) {
  differences <- means - c(model$profiles$mean %*% fractions)
  offset <- if (is.null(model$normaliser$reference)) 0 else mean(differences, na.rm = TRUE)
  list(offset = offset, feature = differences - offset)
}

# The normaliser for a cohort with these class `fractions`, applied as far as `strength` says.
fit_cohort_normaliser <- function(model, transform, moments, fractions, strength) {
  scale <- moments$scale^strength
  differences <- compute_differences(model, moments$mean / scale, fractions)
  extra_variance <- pmax(moments$variance / scale^2, compute_total_variance(model$profiles))
  new_cohort_normaliser(
    transform,
    location = scale * (differences$offset + strength * differences$feature),
    scale = scale,
    extra_variance = strength * extra_variance,
    has_other_limit = strength > 1 / 2
  )
}
