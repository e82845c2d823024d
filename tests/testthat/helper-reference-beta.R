# Slow versions of the estimators, written from the equations.

reference_published_beta <- function(x, y, beta) {
  by_class <- lapply(split(seq_along(y), y), function(rows) x[rows, , drop = FALSE])
  mean <- sapply(by_class, function(own) apply(own, 2, median))
  variance <- rep(1, ncol(x))
  for (step in 1:500) {
    pooled <- 0
    for (k in seq_along(by_class)) {
      residual <- t(by_class[[k]]) - mean[, k]
      weight <- exp(-beta / 2 * colSums(residual^2 / variance))
      pooled <- pooled +
        nrow(by_class[[k]]) * (beta + 1) * drop(residual^2 %*% weight) / sum(weight)
      mean[, k] <- drop(weight %*% by_class[[k]]) / sum(weight)
    }
    variance <- pooled / nrow(x)
  }
  list(mean = mean, variance = variance)
}

reference_published_scores <- function(model, x, y, new, beta, threshold) {
  weights <- function(sample) exp(-beta / 2 * colSums((sample - model$mean)^2 / model$variance))
  training <- t(apply(x, 1, weights))
  t(apply(new, 1, function(sample) {
    all <- c(rowSums(training), sum(weights(sample)))
    psi <- if (threshold == "range") {
      0.9 * min(all) + 0.1 * max(all)
    } else {
      sum(sapply(seq_len(nlevels(y)), function(k) quantile(training[as.integer(y) == k, k], 0.03)))
    }
    if (sum(weights(sample)) < psi) {
      gaps <- abs(sample - model$mean)
      sums <- apply(gaps, 2, function(gap) sum(sort(gap)[seq_len(round(length(gap) / 2))]))
      far <- gaps[, which.min(sums)] > min(sums)
      sample[far] <- model$mean[far, which.min(sums)]
    }
    log(tabulate(y) / length(y)) +
      colSums(matrix(dnorm(sample, model$mean, sqrt(model$variance), log = TRUE), ncol(x)))
  }))
}

# One gene without ties: from the shortest halves, two rough steps and then those of eqs. 10-12.
reference_cell_fit <- function(gene, y, beta, steps = 200) {
  cells <- lapply(split(gene, y), function(own) sort(own[is.finite(own)]))
  n <- lengths(cells)
  halves <- sapply(cells, function(own) {
    span <- (length(own) - (length(cells) > 1)) %/% 2
    own[which.min(diff(own, span)) + c(0, span)]
  })
  spread <- (halves[2, ] - halves[1, ]) * (n + 8) / (1.349 * n)
  unit <- weighted.mean(spread, n - 1)
  centre <- colMeans(halves)
  variance <- pmax(pmin(spread, unit * pmax(n / 4, 1)), unit)^2
  for (rough in c(TRUE, TRUE, logical(steps))) {
    for (k in seq_along(cells)) {
      square <- (cells[[k]] - centre[k])^2 / variance[k]
      weight <- if (rough) pmax(1 - square / 20, 0)^4 else exp(-beta / 2 * square)
      centre[k] <- weighted.mean(cells[[k]], weight)
      variance[k] <- (if (rough) 1.45 else 1 + beta) *
        weighted.mean((cells[[k]] - centre[k])^2, weight)
    }
    pooled <- sum(n * variance) / sum(n - 1)
    variance <- pmax((n * variance + 6 * pooled) / (n - 1 + 6), pooled)
  }
  unname(c(centre, sqrt(variance)))
}
