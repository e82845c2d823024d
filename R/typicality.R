# Below this typicality a sample is reported as unlike the training samples.
least_typicality <- 0.015

outlying_shares <- function(diagnostics) diagnostics$outlying / pmax(diagnostics$present, 1)
far_shares <- function(diagnostics) pmax(diagnostics$far, 0) / pmax(diagnostics$present, 1)

# Much steadier than the MAD, and as safe from a few bad arrays.
bounded_spread <- function(values) {
  1.26 * mean(pmin(abs(values - stats::median(values)), 2.5 * stats::mad(values)))
}

# What held-out training arrays look like: their log misfit, their shares of outlying, far and
# missing cells, their shortfall, and the most that their `shallowness`, or -log(total), may be.
new_baseline <- function(diagnostics, held_out) {
  samples <- length(diagnostics$misfit)
  misfit <- log(diagnostics$misfit[which(diagnostics$misfit > 0)])
  if (length(misfit) == 0) {
    misfit <- 0
  }
  share <- outlying_shares(diagnostics)
  far <- far_shares(diagnostics)
  shallowness <- -log(pmax(diagnostics$total, 1))
  c(shortfall_baseline(diagnostics$shortfall), list(
    # Arrays lie closer to centres that they helped to fit than new ones will.
    misfit = stats::median(misfit) + if (held_out) 0 else 3 / samples,
    # Arrays that are all alike still cannot rule out a small difference.
    spread = sqrt(bounded_spread(misfit)^2 + 0.05^2 + (1 / samples)^2),
    df = max(length(misfit), 3),
    outlying_share = stats::median(share),
    most_outlying = most_outlying(share),
    # Among a few features the median is 0, even where a far cell or two are common.
    far_share = mean(pmin(far, stats::median(far) + 2 / pmax(diagnostics$present, 1))),
    most_far = stats::median(far) + max(8 * stats::mad(far), 0.035),
    missing_share = stats::median(diagnostics$missing_share),
    shallowness = stats::median(shallowness) +
      max(log(thresholds$shallow), 3 * stats::mad(shallowness))
  ))
}

shortfall_baseline <- function(shortfalls) {
  shortfalls <- shortfalls[!is.na(shortfalls)]
  list(shortfall = stats::median(shortfalls), shortfall_spread = bounded_spread(shortfalls))
}

most_baseline_samples <- 500

# From samples that helped to fit the ranges of these `genes`.
own_baseline <- function(training, genes) {
  if (length(training$y) > most_baseline_samples) {
    key <- training$key %||% content_keys(keep_genes(training$source, genes), training$runner)
    rows <- spread_through(order(key), most_baseline_samples)
    training[c("source", "offsets")] <-
      list(keep_samples(training$source, rows), training$offsets[rows])
  }
  new_baseline(clean_genes(training, genes, integer())$diagnostics, held_out = FALSE)
}

# Real arrays differ a lot in their share of outlying cells, so the bound follows its spread.
most_outlying <- function(share) {
  usual <- stats::median(share)
  max(usual * exp(4 * stats::mad(log(share + 0.001))), usual + 0.05)
}

# The chance that a sample like the training ones would fit at least this badly.
typicality <- function(diagnostics, baseline) {
  chance <- stats::pt((baseline$misfit - log(diagnostics$misfit)) / baseline$spread, baseline$df)
  replace(chance, is.na(chance) | is_other_scale(diagnostics), 0)
}

# The chance of lacking so much of the nearest class's signature, roughly. It is the least
# typicality where a sample lacks more than 96% of a class's own do, and more than half.
shortfall_chance <- function(diagnostics, baseline) {
  bound <- max(stats::qnorm(0.96) * baseline$shortfall_spread, 0.5 - baseline$shortfall, 0.01)
  excess <- (diagnostics$shortfall - baseline$shortfall) / bound
  replace(stats::pnorm(stats::qnorm(least_typicality) * excess), is.na(excess), 1)
}

# Diagnostics that the imputer has no part in, and that hardly two arrays share.
fingerprint <- c("log_z_score_sd", "profile_correlation", "variance_ratio")

# The imputer predicts the arrays of its basis too well, so they get the misfit that they had when
# each was left out. They are known by their fingerprints, to within rounding.
as_held_out <- function(diagnostics, basis) {
  if (is.null(basis) || length(diagnostics$misfit) == 0) {
    return(diagnostics)
  }
  ordered <- order(basis$log_z_score_sd, na.last = NA)
  sorted <- basis$log_z_score_sd[ordered]
  middles <- (sorted[-1] + utils::head(sorted, -1)) / 2
  nearest <- ordered[findInterval(diagnostics$log_z_score_sd, middles) + 1]
  units <- vapply(basis[fingerprint], stats::mad, 1, na.rm = TRUE)
  parts <- fingerprint[which(units > 0)]
  # Two arrays then match by chance once in a million.
  tolerance <- 1e-6^(1 / length(parts)) * units
  same <- lapply(parts, \(part) abs(diagnostics[[part]] - basis[[part]][nearest]) < tolerance[part])
  known <- which(Reduce(`&`, same, length(parts) > 0))
  diagnostics$misfit[known] <- basis$misfit[nearest[known]]
  diagnostics
}

# With more than half of its cells far from every class, a sample cannot be told from damage.
# The margin allows for chance when there are few cells.
is_other_scale <- function(diagnostics) {
  present <- diagnostics$present
  present > 0 & diagnostics$far >= pmin(present / 2 + sqrt(present), present)
}

# The chance of so many outlying or far cells, roughly. It is the least typicality at the bound, and
# falls steeply beyond. Far cells show damage sooner, since ordinary arrays have few.
damage_chance <- function(diagnostics, baseline) {
  room <- function(share, usual, most) {
    usual <- max(usual, 0.01)
    pmax(most, usual + 3 * sqrt(usual * (1 - usual) / pmax(diagnostics$present, 1))) / share
  }
  # Among a few features, a cell or two are often out. A far one still flags its sample.
  chance <- function(room, count, most) {
    steep <- pmin(least_typicality * (room * room)^2, 1)
    own <- which(room < 1)
    luck <- stats::pbinom(count[own] - 1, diagnostics$present[own], 0.02, lower.tail = FALSE)
    replace(steep, own, pmax(steep[own], pmin(luck, most)))
  }
  outlying <- room(outlying_shares(diagnostics), baseline$outlying_share, baseline$most_outlying)
  far <- room(far_shares(diagnostics), baseline$far_share, baseline$most_far)
  far <- chance(far, diagnostics$far, least_typicality / 2)
  pmin(chance(outlying, diagnostics$outlying, 1), far)
}
