# The training classes on the model's scale, with a row for each training feature: their `mean`s,
# and the `variance` within them. Unlike a robust centre, a mean follows the fraction of zeros.
new_profiles <- function(mean, variance) own_arguments()

# The bounds beyond which a value is an outlier for every class, widened by `margin`.
compute_outlier_bounds <- function(robust, margin = 0) {
  compute_edge <- function(side) {
    edges <- side * robust$centre + 4.5 * robust$scale
    side * (row_max(replace(edges, is.na(edges), -Inf)) + margin)
  }
  cbind(compute_edge(-1), compute_edge(1))
}

# Each feature's `count` and `mean` in each class, and its `variance` within them on `df` degrees of
# freedom, from the values within `bounds`.
compute_class_moments <- function(training, labels, bounds) {
  runner <- training$runner
  moments <- join_blocks(join = rbind, map_blocks(training$source, "genes", runner, \(view, genes) {
    normaliser <- narrow_normaliser(training$normaliser, genes)
    block_bounds <- bounds[genes, , drop = FALSE]
    cpp_class_moments(view, normaliser, training$offsets, labels, block_bounds, runner)
  }))
  df <- rowSums(pmax(moments$count - 1, 0))
  variance <- rowSums(moments$squares, na.rm = TRUE) / pmax(df, 1)
  list(count = moments$count, mean = moments$mean, variance = variance, df = df)
}

compute_typical_variance <- function(variance) stats::median(variance[which(variance > 0)])

# A feature that is constant, or that a class lacks, has no profile.
fit_profiles <- function(moments, range) {
  is_usable <- !is.na(range[, "precision"]) & is.finite(rowSums(moments$mean) + moments$variance)
  prior_df <- likeness(length(is_usable))
  typical <- compute_typical_variance(moments$variance[is_usable])
  variance <- (moments$df * moments$variance + prior_df * typical) / (moments$df + prior_df)
  is_usable <- is_usable & (variance > 0) %in% TRUE
  moments$mean[!is_usable, ] <- NA
  new_profiles(moments$mean, replace(variance, !is_usable, NA))
}

# See ShiftRobustParameters in src/core/score/shift_robust.h. `markers` index the features that the
# model reads. `margin_ratio` is the size of its scores relative to the tuned rule's. All but
# `marker_count` of its features only fix the offset.
new_shift_scorer <- function(markers, centroids, weight, variance, shift_variance, slope,
                             margin_ratio, marker_count) {
  own_arguments()
}

# The mean lead of each row's class over the other classes, with every class counting equally.
compute_margin <- function(scores, labels) {
  class_count <- ncol(scores)
  leads <- scores[cbind(seq_along(labels), as.integer(labels))] - rowMeans(scores)
  mean(tapply(leads, labels, mean)) * class_count / (class_count - 1)
}

# The centroids with a weighted mean of 0 and a weighted variance of 1.
standardise_centroids <- function(centroids, weight) {
  centred <- t(t(centroids) - colSums(weight * centroids))
  t(t(centred) / sqrt(colSums(weight * centred^2)))
}

# The margin that a correlation has for a training sample: noise adds to the sample's variance.
compute_correlation_margin <- function(centroids, weight, variance) {
  centred <- t(t(centroids) - colSums(weight * centroids))
  sample_sd <- sqrt(colSums(weight * centred^2) + sum(weight * variance))
  correlations <- crossprod(centred, weight * standardise_centroids(centroids, weight)) / sample_sd
  compute_margin(correlations, seq_len(ncol(centroids)))
}

# Returns the `features` that best tell the classes apart, and their `weight`. `counts` has each
# feature's number of values in each class.
select_markers <- function(profiles, counts, candidates, shift_variance, runner) {
  weight <- cpp_compute_marker_weights(
    profiles$mean[candidates, , drop = FALSE], counts[candidates, , drop = FALSE],
    profiles$variance[candidates], shift_variance, shift_options$min_z_score, runner
  )
  count <- min(sum(weight > 0, na.rm = TRUE), shift_options$max_marker_count)
  best <- order(-weight)[seq_len(count)]
  list(features = candidates[best], weight = weight[best])
}

# The variance that a shift adds to a score of this many features, relative to one of very many.
compute_shift_inflation <- function(marker_count) 1 + shift_options$few_markers / marker_count

# Returns NULL if no feature tells the classes apart.
fit_shift_scorer <- function(profiles, counts, feature_map, calibration, runner) {
  usable <- which(!is.na(profiles$variance))
  shift_variance <- compute_typical_variance(profiles$variance)
  markers <-
    select_markers(profiles, counts, intersect(feature_map$scored, usable), shift_variance, runner)
  # The markers may all move one way, so other features must fix a sample's offset.
  others <- setdiff(intersect(feature_map$read, usable), markers$features)
  profile <- rowMeans(profiles$mean[others, , drop = FALSE])
  background <- spread_through(order(profile), shift_options$max_background_count)
  features <- c(markers$features, others[background])
  weight <- proportions(c(markers$weight, rep(stats::median(markers$weight), length(background))))
  centroids <- profiles$mean[features, , drop = FALSE]
  centroids[length(markers$features) + seq_along(background), ] <- profile[background]
  variance <- profiles$variance[features]

  marker_count <- length(markers$features)
  tuned_margin <- max(compute_margin(calibration$scores, calibration$label), 0)
  max_margin <- shift_options$max_margin / compute_shift_inflation(marker_count)
  margin_ratio <- 1 / (1 + tuned_margin / max_margin)
  slope <- margin_ratio * tuned_margin / compute_correlation_margin(centroids, weight, variance)
  if (isTRUE(is.finite(slope) && slope >= 0)) {
    new_shift_scorer(
      match(features, feature_map$read), centroids, weight, variance, shift_variance, slope,
      margin_ratio, marker_count
    )
  }
}

# The log prior that a shifted sample loses. The class proportions of one study say nothing of
# another's, so only a prior that the user supplied stays.
get_study_log_prior <- function(model) {
  (!model$prior_given) * (log(model$prior) - mean(log(model$prior)))
}

# The scorer as the core takes it. Its `intercepts` cancel what is later added to every score.
get_shift_scorer <- function(model) {
  if (!is.null(model$shift_scorer)) {
    c(model$shift_scorer, list(intercepts = -class_bias_of(model) - get_study_log_prior(model)))
  }
}

# Returns `model` with at least this `weight` on the shift-robust scorer for every sample.
raise_blend_weight <- function(model, weight) {
  alignment <- model$cell_model$alignment
  model$cell_model$alignment$min_blend_weight <- max(alignment$min_blend_weight, weight)
  model
}

# The tuned rule's weights offset each other, so it is biased without some of its features, which
# the shift-robust scorer is not. That scorer has all of the weight once half of the importance is
# absent from `source`.
compute_absence_weight <- function(model, source) {
  is_absent <- is.na(source$genes[model$feature_map$read])
  min(2 * sum(model$cell_model$signal[is_absent]), 1)
}
