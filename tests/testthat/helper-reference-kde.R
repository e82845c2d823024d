# Slow versions of the ORKDE paper's equations.

squared_distances <- function(x, h, from = x) {
  x <- as.matrix(x)
  from <- as.matrix(from)
  Reduce(`+`, lapply(seq_along(h), function(j) outer(from[, j], x[, j], `-`)^2 / h[j]^2))
}

reference_criteria <- function(x, h) {
  n <- NROW(x)
  d <- length(h)
  s <- squared_distances(x, h)
  s <- s[row(s) != col(s)]
  unit <- 1 / ((2 * sqrt(pi))^d * prod(h))
  ucv <- unit / n + unit / n^2 * sum(exp(-s / 4) - 2 * 2^(d / 2) * exp(-s / 2))
  bcv <- unit /
    n +
    sum((s^2 - (2 * d + 4) * s + d^2 + 2 * d) * exp(-s / 2) / (2 * pi)^(d / 2)) /
      (4 * n * (n - 1) * prod(h))
  bootstrap <- unit /
    n +
    unit /
      n^2 *
      sum(
        (n - 1) /
          (2^(d / 2) * n) *
          exp(-s / 8) +
          exp(-s / 4) -
          2 * 2^(d / 2) / 3^(d / 2) * exp(-s / 6)
      )
  c(ccv = ucv + bcv + bootstrap, ucv = ucv, bcv = bcv, bootstrap = bootstrap)
}

reference_kernel <- function(x, h, from = x) {
  exp(-squared_distances(x, h, from) / 2) / prod(sqrt(2 * pi) * h)
}

reference_published_weights <- function(x, h, loss) {
  kernel <- reference_kernel(x, h)
  weight <- rep(1 / NROW(x), NROW(x))
  for (step in 1:100) {
    d <- sqrt(diag(kernel) - 2 * drop(kernel %*% weight) + drop(weight %*% kernel %*% weight))
    cut <- quantile(d, c(0.25, 0.5, 0.75), names = FALSE)
    psi <- switch(
      loss,
      none = d,
      huber = pmin(d, cut[3]),
      hampel = pmax(pmin(d, cut[1], cut[1] * (cut[3] - d) / (cut[3] - cut[2])), 0)
    )
    weight <- proportions(psi / d)
  }
  weight
}
