# A shift of every feature adds an unknown constant to each class's score. Centring the cohort would
# assume its class proportions, so the constants are estimated under a prior instead.

# The `value` and `gradient` of minus the mutual information between samples and predicted classes.
# It is lowest where the class boundaries pass between clusters.
compute_information_loss <- function(scores) {
  probabilities <- softmax(scores)
  proportions <- colMeans(probabilities)
  log_ratios <- log(probabilities + 1e-300) - down_rows(log(proportions + 1e-300), nrow(scores))
  divergences <- rowSums(probabilities * log_ratios)
  gradient <- -colMeans(probabilities * (log_ratios - divergences))
  list(value = -mean(divergences), gradient = gradient)
}

# The log loss of the mean scores of each class's labelled samples, in standard errors. The classes
# may be closer than in training, so it only asks that each mean leads by `min_margin`, give or take
# two standard errors.
compute_label_loss <- function(scores, labels, score_sd, min_margin) {
  counts <- tabulate(labels, nlevels(labels))
  classes <- which(counts > 0)
  if (length(classes) == 0) {
    return(list(value = 0, gradient = 0))
  }
  is_labelled <- !is.na(labels)
  means <- rowsum(scores[is_labelled, , drop = FALSE], labels[is_labelled]) / counts[classes]
  inverse_errors <- sqrt(counts[classes]) / score_sd
  truth <- outer(classes, seq_along(counts), `==`)
  z_scores <- 2 * ((means - min_margin * truth) * inverse_errors + 2 * truth)
  list(
    value = sum(row_log_sum_exp(z_scores) - rowSums(z_scores * truth)) / 2,
    gradient = colSums(inverse_errors * (softmax(z_scores) - truth))
  )
}

# A Student prior, whose heavy tails let labels overrule it.
compute_prior_loss <- function(intercepts, variance) {
  df <- 4
  distance <- mean(intercepts^2) / variance
  gradient <- intercepts / (length(intercepts) * variance * (1 + distance / df))
  list(value = df / 2 * log1p(distance / df), gradient = gradient)
}

add_intercepts <- function(scores, intercepts) scores + down_rows(intercepts, nrow(scores))

centre_columns <- function(values) add_intercepts(values, -colMeans(values))

compute_rms <- function(values) sqrt(mean(values^2) + .Machine$double.xmin)

# `scores` sum to 0 in each row, and `labels` are NA where unknown. `variance` is that of the prior,
# as a fraction of the mean squared score. `margin` is the mean lead of the true class in training.
fit_intercepts <- function(scores, labels, variance, margin) {
  unit <- compute_rms(scores) / shift_options$score_rms
  variance <- variance * shift_options$score_rms^2 + 1e-9
  min_margin <- shift_options$min_margin_fraction * margin / unit
  score_sd <- compute_rms(centre_columns(scores)) / unit
  compute_loss <- function(intercepts, part) {
    shifted <- add_intercepts(scores / unit, intercepts)
    compute_information_loss(shifted)[[part]] +
      compute_label_loss(shifted, labels, score_sd, min_margin)[[part]] +
      compute_prior_loss(intercepts, variance)[[part]]
  }
  optimum <- stats::optim(
    numeric(ncol(scores)), \(intercepts) compute_loss(intercepts, "value"),
    \(intercepts) compute_loss(intercepts, "gradient"),
    method = "BFGS"
  )
  unit * optimum$par
}

# The fraction of samples in each class, by their label or else their highest score.
count_class_fractions <- function(scores, labels) {
  classes <- ifelse(is.na(labels), max.col(scores, "first"), as.integer(labels))
  tabulate(classes, ncol(scores)) / length(classes)
}

# Each class's `share`, and the shares at the ends of a 90% interval for its intercept.
estimate_class_mix <- function(scores, labels, variance) {
  share <- count_class_fractions(scores, labels)
  step <- stats::qnorm(0.95) * compute_rms(scores) * sqrt(2 * variance / (1 + variance))
  # Some hundreds of samples give the interval's ends precisely enough.
  samples <- spread_through(order(scores[, 1]), most_baseline_samples)
  scores <- scores[samples, , drop = FALSE]
  labels <- labels[samples]
  # The mean probability is drawn towards equal shares, which the EM algorithm undoes.
  compute_end <- function(class, side) {
    scores[, class] <- scores[, class] + side * step
    probabilities <- softmax(scores)
    probabilities[!is.na(labels), ] <- diag(nlevels(labels))[labels[!is.na(labels)], ]
    shares <- rep(1, nlevels(labels))
    for (iteration in 1:20) {
      shares <- proportions(shares * c(crossprod(probabilities, 1 / (probabilities %*% shares))))
    }
    shares[class]
  }
  list2DF(list(
    class = levels(labels), share = share,
    lower = pmin(vapply(seq_along(share), compute_end, 1, side = -1), share),
    upper = pmax(vapply(seq_along(share), compute_end, 1, side = 1), share)
  ))
}
