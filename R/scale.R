survey_genes <- function(source, runner) {
  blocks <- map_blocks(source, "genes", runner, function(view, genes) {
    cpp_survey_genes(view, thresholds$large, runner)
  })
  as.data.frame(join_blocks(blocks, rbind))
}

# A few hundred genes are enough to see the kind of data.
survey_some_genes <- function(source, runner) {
  survey_genes(keep_genes(source, spread_through(which(!is.na(source$genes)), 300)), runner)
}

# As single cells are. A narrow table's zeros are more likely to be measurements like any other.
is_mostly_zero <- function(source, runner) {
  if (likeness(n_genes(source)) < 1) {
    return(FALSE)
  }
  survey <- survey_some_genes(source, runner)
  sum(survey$positive + survey$negative) < thresholds$non_zero * sum(survey$present)
}

# Genes vote by their majority, so that damaged cells cannot decide. Zeros abstain.
is_large <- function(survey) survey$large > survey$positive / 2
is_whole <- function(survey) sum(survey$fractional) < sum(survey$positive) / 2

# Whether the negative values are too many to be damage, or the noise around a background.
is_signed <- function(survey) {
  negative <- sum(survey$negative_sum)
  background <- mean(is_large(survey)) >= thresholds$few &&
    isTRUE(negative < thresholds$background * (sum(survey$mean * survey$present) + negative))
  all(survey$positive == 0) ||
    sum(survey$negative) > thresholds$negative * sum(survey$present) && !background
}

# The variance of counts is at least their mean, and their third cumulant at least their variance.
# Ratings, copy numbers and rounded logs fall well short of one or the other.
spread_like_counts <- function(survey) {
  survey <- survey[survey$present > 2 & !is_large(survey), ]
  variance <- survey$squares / (survey$present - 1)
  third <- survey$cubes * survey$present / (survey$present - 1) / (survey$present - 2)
  isTRUE(sum(variance) > 0.8 * sum(survey$mean) && sum(third) > 0.5 * sum(variance))
}

# Why the data are not raw expression values; or NULL if they are.
why_not_raw <- function(survey) {
  survey <- survey[survey$positive > 0, ]
  most_sd <- sqrt(survey$squares / stats::qchisq(0.01, max(survey$present, 2) - 1))
  steady <- survey$squares > 0 & most_sd < thresholds$steady * survey$mean
  if (nrow(survey) == 0 || max(survey$most) < thresholds$span * min(survey$least)) {
    "The values span too narrow a range for raw expression."
  } else if (mean(steady) >= thresholds$few) {
    "Some features vary too little for raw expression."
  } else if (mean(is_large(survey)) < thresholds$few &&
    !(is_whole(survey) && spread_like_counts(survey))) {
    "The values are too small for intensities, and not spread like counts."
  }
}

# The normaliser's scale, as its `stage`, and the `reason` for it.
choose_scale <- function(source, transform, runner) {
  as_given <- function(reason) list(stage = new_normaliser(), reason = reason)
  if (transform == "ct") {
    return(list(stage = new_normaliser(negate = TRUE)))
  }
  automatic <- transform == "auto"
  if (transform == "none" || automatic && n_genes(source) <= thresholds$raw_width[1]) {
    return(as_given(if (automatic) "There are too few features to tell their scale."))
  }
  few <- survey_some_genes(source, runner)
  if (automatic && !is_whole(few) && !any(is_large(few))) {
    return(as_given("The values are small and fractional, as logs are."))
  }
  survey <- survey_genes(source, runner)
  signed <- survey$negative > thresholds$signed * survey$present
  logged <- !signed | mean(signed) >= thresholds$signed
  if (is_signed(survey[logged, ])) {
    if (automatic) {
      return(as_given("Too many values are negative for raw expression."))
    }
    abort(
      "{.code transform = \"log2\"} needs positive data, but
      {percent(sum(survey$negative) / sum(survey$present))} of the cells are negative.",
      "The data may be on a log scale already."
    )
  }
  objection <- if (automatic) why_not_raw(survey[logged, ])
  if (is.null(objection)) log_scale(source, survey, logged, automatic) else as_given(objection)
}

log_scale <- function(source, survey, logged, automatic, quiet = FALSE) {
  negative <- sum(survey$negative[logged]) / sum(survey$present[logged])
  counts <- is_whole(survey[logged, ]) && negative <= thresholds$negative
  kind <- if (counts) "counts" else "raw intensities"
  names <- source$feature_names %||% source$genes
  clipped <- names[logged & survey$negative > 0]
  lines <- c(
    if (automatic) "The data look like {kind}, so they are put on a log2 scale.",
    if (!all(logged)) "Often negative, so not logged: {listed(names[!logged])}.",
    if (length(clipped) > 0) "Negative values are taken as 0 in {listed(clipped)}.",
    if (automatic) "Use {.code transform = \"none\"} to keep them as they are."
  )
  if (length(lines) > 0 && !quiet) inform(lines)
  # The pseudocount follows the data's units. For counts it is usually 1.
  least <- survey$least[logged & survey$positive > 0]
  flags <- if (!all(logged)) as.double(logged)
  pseudocount <- stats::quantile(least, 0.05, names = FALSE, type = 1)
  # Many negative values show the noise of the background, which logs would otherwise magnify.
  noise <- sum(survey$negative_sum[logged]) / max(sum(survey$negative[logged]), 1)
  pseudocount <- max(pseudocount, noise / 2 * ramp(negative, thresholds$negative * 1:2))
  list(
    stage = new_normaliser(TRUE, pseudocount, counts, flags),
    reason = if (automatic) sprintf("The values look like %s.", kind)
  )
}
