# An adapted model is the original one and its `adaptation`. ?adapt_model documents the first five
# fields.
# - `absent`: the features that the cohort lacked. `centres`: their means in training and in it.
# - `strength`: from 0, for a cohort like the training data, to 1.
# - `update`: what prepare_model() applies; NULL once it has been applied.
new_adaptation <- function(samples, labelled, shift, scale, mix, absent, centres, strength,
                           update) {
  own_arguments()
}

# The scores become `tuned_weight` times the tuned rule's, plus `marker_weight` times those of the
# linearised shift-robust scorer, plus the `intercepts`. `qc` has the `baseline` and `alignment` for
# the features that are `read` and, in a panel, for `all`. `replaced_prior` has the model's `prior`
# and `prior_given` from before `use_mix`.
new_model_update <- function(normaliser, tuned_weight, marker_weight, intercepts, qc,
                             replaced_prior = NULL) {
  own_arguments()
}

# After `transform`, a normaliser for all training features, a cohort's values are `location` plus
# `scale` times those of training. `extra_variance` widens each feature's outlier bounds. If
# the cohort `has_other_limit` of detection, a missing value drops out.
new_cohort_normaliser <- function(transform, location, scale, extra_variance, has_other_limit) {
  own_arguments()
}

# Calls `fun(stages, features)` on the stages that score and, in a panel, on those of all features.
map_stages <- function(model, fun) {
  if (!is.null(model$whole_array)) {
    model$whole_array <- fun(model$whole_array, seq_along(model$features))
  }
  parts <- c("normaliser", "cell_model")
  replace(model, parts, fun(model[parts], model$feature_map$read))
}

replace_missing <- function(values) replace(values, is.na(values), 0)

# Returns `cell_model` for samples whose features vary by `extra_variance` more.
widen_outlier_bounds <- function(cell_model, extra_variance) {
  z_variance <- extra_variance * cell_model$range[, "precision"]^2
  widen_range <- function(range, variance) {
    sides <- c("low_precision", "high_precision")
    inverse_sd <- range[, sides]
    range[, sides] <- inverse_sd / sqrt(1 + replace_missing(variance) * inverse_sd^2)
    range
  }
  cell_model$range <- widen_range(cell_model$range, z_variance)
  if (!is.null(cell_model$imputer)) {
    residuals <- cell_model$imputer$range
    cell_model$imputer$range <- widen_range(residuals, z_variance * residuals[, "precision"]^2)
  }
  cell_model
}

# Returns `model` in the units of a cohort. A feature without a location drops out.
apply_normaliser <- function(model, normaliser) {
  location <- normaliser$location
  scale <- normaliser$scale
  model <- map_stages(model, function(stages, features) {
    cell_model <- widen_outlier_bounds(stages$cell_model, normaliser$extra_variance[features])
    centre <- location[features] + scale * cell_model$range[, "centre"]
    is_known <- !is.na(centre)
    cell_model$range[is_known, "centre"] <- centre[is_known]
    cell_model$range[, "precision"] <- ifelse(is_known, cell_model$range[, "precision"] / scale, NA)
    if (normaliser$has_other_limit) {
      cell_model["censored"] <- list(NULL)
    }
    transform <- narrow_normaliser(normaliser$transform, features, align = TRUE)
    if (!is.null(transform$reference) && !transform$log) {
      transform$reference[is_known, "centre"] <- centre[is_known]
      transform$reference[, "precision"] <- transform$reference[, "precision"] / scale
    }
    list(normaliser = transform, cell_model = cell_model)
  })
  model$estimates$mean <- location + scale * model$estimates$mean
  model$estimates$sd <- scale * model$estimates$sd
  if (!is.null(model$rule$tables)) {
    model$rule$tables$bandwidth <- scale * model$rule$tables$bandwidth
  }
  scorer <- model$shift_scorer
  if (!is.null(scorer)) {
    marker_location <- location[model$feature_map$read[scorer$markers]]
    scorer$centroids <- replace_missing(marker_location) + scale * scorer$centroids
    variances <- c("variance", "shift_variance")
    model$shift_scorer <- replace(scorer, variances, lapply(scorer[variances], `*`, scale^2))
  }
  model
}

# The shift-robust scorer for samples of one known scale, as a linear rule in the standard units of
# `range`, up to a factor and the intercepts. Markers that have dropped out get no weight.
linearise_shift_scorer <- function(scorer, range) {
  inverse_sd <- range[scorer$markers, "precision"]
  weight <- proportions(scorer$weight * !is.na(inverse_sd))
  directions <- weight * standardise_centroids(scorer$centroids, weight)
  slope <- matrix(0, nrow(range), ncol(directions))
  slope[scorer$markers, ] <- replace_missing((directions - rowMeans(directions)) / inverse_sd)
  new_cell_rule(slope, 0 * slope)
}

apply_adaptation <- function(model) {
  update <- model$adaptation$update
  adapted <- apply_normaliser(model, update$normaliser)
  range <- adapted$cell_model$range
  rule <- adapted$rule
  for (part in intersect(c("values", "factor"), names(rule$tables))) {
    rule$tables[[part]] <- update$tuned_weight * rule$tables[[part]]
  }
  no_weights <- matrix(0, nrow(range), length(model$levels))
  slope <- update$tuned_weight * (rule$slope %||% no_weights)
  importance <- model$cell_model$signal
  if (update$marker_weight > 0) {
    scorer <- model$shift_scorer
    slope <- slope + update$marker_weight * linearise_shift_scorer(scorer, range)$slope
    importance[scorer$markers] <- importance[scorer$markers] + scorer$weight
  }
  importance[is.na(range[, "precision"])] <- 0
  level <- update$tuned_weight * (rule$level %||% no_weights)
  adapted$rule <- new_cell_rule(slope, level, rule$tables)
  adapted$cell_model$signal <- importance / max(sum(importance), .Machine$double.xmin)
  adapted$calibration$bias <- update$tuned_weight * model$calibration$bias + update$intercepts
  log_prior <- log(model$prior) - model$adaptation$strength * get_study_log_prior(model)
  adapted$prior[] <- softmax(t(log_prior))
  adapted$cell_model[names(update$qc$read)] <- update$qc$read
  if (!is.null(update$qc$all)) {
    adapted$whole_array$cell_model[names(update$qc$all)] <- update$qc$all
  }
  adapted$adaptation["update"] <- list(NULL)
  adapted
}

# Returns `model` for new data that are cycle thresholds ("ct") or on its own scale ("none").
set_input_transform <- function(model, transform) {
  transform <- check_choice(transform, c("auto", "ct", "none"))
  if (transform == "auto") {
    return(model)
  }
  model$is_direction_known <- transform == "none"
  map_stages(model, \(stages, features) skip_log_transform(stages, negate = transform == "ct"))
}

# Checks and migrates `fit`, and returns it as it is applied to new data.
prepare_model <- function(fit, arg = "fit", transform = "auto") {
  model <- check_model(fit, arg)
  if (!is.null(model$adaptation$update)) {
    model <- apply_adaptation(model)
  }
  set_input_transform(model, transform)
}
