# The one file that knows formats 1 and 2, which releases 0.1.0 and 0.2.0 saved.
migrate_model <- function(old) {
  switch(old$format_version, migrate_format_1(old), migrate_format_2(old), old)
}

# Format 2 held its class profiles in `transfer`, and an adapted model had its stages rewritten.
migrate_format_2 <- function(old) {
  fields <- old[intersect(names(old), names(formals(new_sturdy_nb)))]
  model <- do.call(new_sturdy_nb, c(list(class(old)[1]), fields))
  transfer <- old$transfer
  model <- map_stages(model, function(stages, features) {
    stages$normaliser <- do.call(new_normaliser, stages$normaliser)
    # The fingerprints in `basis` were of other diagnostics.
    stages$cell_model <- do.call(new_cell_model, replace(stages$cell_model, "basis", list(NULL)))
    is_whole_sample <- length(features) == length(old$features)
    stages$cell_model["alignment"] <-
      list(migrate_bounds(transfer$ordinary, stages, is_whole_sample))
    stages
  })
  if (is.null(transfer)) {
    return(model)
  }
  means <- transfer$profile + transfer$effect
  mask <- ifelse(is.finite(rowSums(means)) & transfer$variance > 0, 1, NA)
  model$profiles <- new_profiles(mask * means, mask * transfer$variance)
  if (!is.null(model$cell_model$alignment)) {
    counts <- matrix(as.double(old$counts), nrow(means), ncol(means), byrow = TRUE)
    model["shift_scorer"] <- list(
      fit_shift_scorer(model$profiles, counts, model$feature_map, model$calibration, new_runner(1))
    )
  }
  model["batch_count"] <- list(ncol(transfer$cohorts))
  if (!is.null(transfer$cohorts)) {
    model <- map_stages(model, function(stages, features) {
      variance <- rowMeans(transfer$cohorts^2)[features]
      replace(stages, "cell_model", list(allow_batch_variance(stages$cell_model, variance)))
    })
  }
  if (!is.null(old$adaptation)) {
    centres <- cbind(training = old$adaptation$training_profile, cohort = transfer$profile)
    summaries <- old$adaptation[c("samples", "labelled", "shift", "scale", "mix", "absent")]
    model$adaptation <-
      do.call(new_adaptation, c(summaries, list(centres = centres, strength = 0, update = NULL)))
  }
  model
}

# Format 2 bounded a whole sample's variance over that of the centres, and the log SD of its
# z-scores, zeros included. A panel's few features allow more.
migrate_bounds <- function(bounds, stages, is_whole_sample) {
  if (is.null(bounds) || !can_align(stages)) {
    return(NULL)
  }
  range <- stages$cell_model$range
  centre_variance <- stats::var(range[, "centre"])
  feature_variance <- mean(range[, "precision"]^-2, na.rm = TRUE)
  profile_fraction <- centre_variance / (centre_variance + feature_variance)
  allowance <- if (is_whole_sample) 0 else 2 * compute_chance_log_sd(nrow(range))
  weight_log_sd <- function(log_sd) log_sd - log1p(default_beta * exp(2 * log_sd)) / 2
  has_ties <- mean(range[, "tie_floor"] > 0) > thresholds$few
  new_alignment(
    median_log_scale = is_whole_sample * log(bounds$spread * profile_fraction) / 2,
    log_scale_tolerance = log(bounds$spread / bounds$least_spread) / 2 + allowance,
    median_log_z_score_sd = weight_log_sd(0),
    max_log_z_score_sd = if (has_ties) Inf else weight_log_sd(bounds$scatter) + allowance,
    max_log_misfit = Inf,
    median_correlation = sqrt(profile_fraction), is_log_scale = has_log_scale(stages),
    is_log_ratio = is_log_ratio(stages, bounds$signed)
  )
}

# Its densities need no change.
migrate_format_1 <- function(old) {
  rule <- old$rule
  read <- old$panel$genes %||% seq_along(old$features)
  stages <- migrate_cleaner(old$panel$cleaner %||% old$cleaner)
  stages$cell_model[c("signal", "markers")] <-
    list(rule$signal, if (rule$clamp) clamping_markers(stages$cell_model$range))
  scored <- if (is.null(rule$inputs)) old$panel$selected %||% read else read[rule$inputs]
  new_sturdy_nb(
    class(old)[1], old$method, old$levels, old$counts, old$prior,
    prior_given = !isTRUE(all.equal(unname(old$prior), proportions(old$counts))),
    features = old$features, beta = old$beta,
    kernel = if (!is.null(old$kernel)) stats::setNames(old$kernel, c("loss", "name", "joint")),
    estimates = list(mean = old$centre, sd = old$scale),
    outlying_share = old$outlying_share,
    feature_map = new_feature_map(
      old$named, old$genes_in_columns, old$assay, old$annotation, read, scored,
      references = which(old$features %in% old$references)
    ),
    normaliser = stages$normaliser,
    cell_model = stages$cell_model,
    rule = migrate_rule(rule, old$method),
    calibration = if (old$tuned) do.call(new_calibration, c(old$inner, rule["bias"])),
    ranking = if (!is.null(old$ranking)) do.call(new_ranking, unname(old$ranking)),
    whole_array = if (!is.null(old$panel)) migrate_cleaner(old$cleaner)
  )
}

migrate_cleaner <- function(old) {
  as_range <- function(envelope) {
    sides <- c("low", "high", "low_precision", "high_precision")
    `colnames<-`(envelope, c("centre", "precision", sides, "tie_floor", "typical"))
  }
  repair <- old$repair
  list(
    normaliser = new_normaliser(
      old$transform$log, old$transform$pseudocount, isTRUE(old$transform$counts),
      shifted = old$transform$moves,
      reference =
        if (!is.null(old$reference)) `colnames<-`(cbind(old$reference, 1), reference_columns)
    ),
    cell_model = new_cell_model(
      as_range(old$envelope), old$probe,
      imputer = if (!is.null(repair)) {
        own <- list(range = as_range(repair$envelope), predictors = seq_along(repair$leverage))
        c(repair[c("loadings", "leverage", "mild_rates")], own)
      },
      baseline = c(old$ordinary, list(
        far_share = 0, most_far = 1, missing_share = 0, shallowness = Inf,
        shortfall = NA_real_, shortfall_spread = NA_real_
      ))
    )
  )
}

# A clamped model took every far cell for evidence, however far.
clamping_markers <- function(range) {
  gene <- which(!is.na(range[, "precision"]))
  limit <- c(range_edge(range, -3)[gene], range_edge(range, 3)[gene])
  side <- rep(c(-1, 1), each = length(gene))
  list(gene = c(gene, gene), side = side, limit = limit, fade = 0 * side, share = abs(side))
}

migrate_rule <- function(old, method) {
  if (!is.null(old$variance)) {
    do.call(new_published_rule, old[names(formals(new_published_rule))])
  } else if (!is.null(old$densities)) {
    new_density_rule(old$densities, old$bandwidth, old$joint, method)
  } else {
    new_cell_rule(old$slope, old$level, old$tables)
  }
}
