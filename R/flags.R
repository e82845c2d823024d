# The one judgement of samples, behind outliers(), predict()'s warning and the script's column.

# For the `result` of score_genes(): each sample's `typicality` and `shortfall`; the `reason` to
# flag it, or NA; the `chance` that an ordinary sample would look as bad; and whether it is
# `foreign` as a whole.
flag_samples <- function(fit, source, result) {
  model <- judging_stages(fit, source)$cell_model
  judged <- result$judged
  baseline <- model$baseline
  typical <- typicality(as_held_out(judged, model$basis), baseline)
  certain <- function(found) 1 - (found & !is.na(found))
  foreign <- cbind(
    `too shallow` = certain(fit$normaliser$counts & is_shallow(judged, baseline)),
    `blank: every cell has one value` = certain(is_blank_array(fit, judged)),
    `another scale` = certain(is_rescaled(judged) | is_other_scale(judged)),
    `unlike the rest: its genes are shifted` =
      replace(typical, !is_shifted(judged, model$alignment), 1)
  )
  # In the order of causes: a sample that is mostly missing, say, is likely to fit badly too.
  chances <- cbind(
    `mostly missing` = certain(is_mostly_missing(judged, baseline, sum(!is.na(source$genes)))),
    foreign,
    `damaged cells` = damage_chance(judged, baseline),
    `unlike the rest` = typical,
    `unlike the rest: it fits no class` =
      shortfall_chance(result$diagnostics, fit$cell_model$baseline)
  )
  chance <- -row_max(-chances)
  flagged <- which(chance < least_typicality)
  first <- max.col(chances[flagged, , drop = FALSE] < least_typicality, "first")
  list(
    typicality = typical, shortfall = result$diagnostics$shortfall, chance = chance,
    foreign = row_max(-foreign) > -least_typicality,
    reason = replace(rep(NA_character_, length(chance)), flagged, colnames(chances)[first])
  )
}

# The margin allows for chance when there are few features.
is_mostly_missing <- function(diagnostics, baseline, features) {
  lost <- 1 - (1 - diagnostics$missing_share) / (1 - baseline$missing_share)
  lost > thresholds$missing + 0.5 / sqrt(features) | diagnostics$missing_share == 1
}

# Logged counts have a small total too, but it is no whole number.
is_shallow <- function(diagnostics, baseline) {
  total <- diagnostics$total
  total == round(total) & -log(pmax(total, 1)) > baseline$shallowness
}

# Some samples of a large batch are flagged by chance. This asks for a few that are far out, by
# Simes' test, or for more of them than ordinary data give.
beyond_chance <- function(chance) {
  low <- sort(chance[chance < least_typicality])
  many <- stats::pbinom(length(low) - 1, length(chance), 0.05, lower.tail = FALSE)
  any(c(low * length(chance) / seq_along(low), many) < least_typicality)
}
