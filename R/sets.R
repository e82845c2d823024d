# Conformal prediction within each class, from the held-out scores.

# The k-th of n values has k / (n + 1) of new ones below it. This is the highest with at most
# `share` below it, or -Inf if there are too few values for any to be.
lower_bound <- function(values, share) {
  c(-Inf, sort(values))[1 + min(floor(share * (length(values) + 1) + 1e-9), length(values))]
}

# Each class's log odds against the rest, at the training prior. Probabilities would round to 1.
class_odds <- function(scores, fit) {
  scores <- add_prior(scores, fit$counts)
  rest <- lapply(seq_along(fit$levels), \(k) row_log_sum_exp(scores[, -k, drop = FALSE]))
  scores - do.call(cbind, rest)
}

set_bounds <- function(fit, level) {
  inner <- tuned_results(fit)
  if (is.null(inner$scores)) {
    abort("This model holds no held-out scores. Refit it with this version of the package.")
  }
  # Adapting moves the bias, to bring new scores to where the held-out ones are.
  bias <- class_bias(inner$scores, inner$label)
  scores <- add_prior(inner$scores + (fit$covariates$scores %||% 0), exp(bias))
  own <- class_odds(scores, fit)[cbind(seq_along(inner$label), inner$label)]
  vapply(split(own, inner$label), lower_bound, 1, 1 - level)
}

# From the `result` of call_samples().
prediction_sets <- function(fit, result, bounds) {
  odds <- class_odds(add_prior(result$scores, 1 / fit$prior), fit)
  sets <- odds >= rep(bounds, each = nrow(odds)) | col(odds) == as.integer(result$called)
  `dimnames<-`(sets, dimnames(result$scores))
}
