# Slow versions of the stages, written from the formulas in vignette("methods").

clip <- function(x, low, high) pmin(pmax(x, low), high)

# Each gene's centre, its unit `spread`, and its `scale` in that unit. `x` has no ties.
reference_range <- function(x, beta = 0.2, width = ncol(x)) {
  fits <- apply(x, 2, reference_cell_fit, rep(1, nrow(x)), beta, steps = 1)
  alike <- clip((width - 50) / 100, 0, 1)
  df <- colSums(is.finite(x)) - 1
  shared <- fits[2, ] + alike * (median(fits[2, ]) - fits[2, ])
  spread <- sqrt((df * fits[2, ]^2 + 6 * shared^2) / (df + 6))
  scale <- (1 + 2 / (df + 6 * alike)) * pmax(fits[2, ] / spread, 1)
  list(centre = fits[1, ], spread = spread, scale = scale)
}

# Genes by samples, in standard units and in scales.
reference_standard <- function(x, range) (t(x) - range$centre) / range$spread
reference_distance <- function(x, range) reference_standard(x, range) / range$scale

reference_weight <- function(x, range) {
  weight <- clip((4.5 - abs(reference_distance(x, range))) / 1.5, 0, 1)
  replace(weight, is.na(weight), 0)
}

# The ridge regression of each gene on the other predictors, which are the `rows` of `basis`, over
# their leading components; and each array's `own` leverage.
reference_expected <- function(basis, cells, rows) {
  parts <- svd(basis[rows, ], 0, min(30, length(rows), ncol(basis)))
  squares <- parts$d[seq_len(ncol(parts$v))]^2
  shrunk <- parts$v %*% (t(parts$v) / (squares + 0.3 * length(rows) + 0.5 * ncol(basis)))
  hat <- replace(numeric(nrow(basis)), rows, rowSums(basis %*% shrunk * basis)[rows])
  fitted <- basis %*% (shrunk %*% crossprod(basis[rows, ], cells[rows, ]))
  list(
    expected = (fitted - hat * cells) / (1 - hat),
    own = 1 / ncol(basis) + diag(shrunk %*% crossprod(basis[rows, ]))
  )
}

reference_mild_rates <- function(distance) {
  rate <- function(d) colMeans(clip(3.5 - 2 * abs(d - 4.5), 0, 1), na.rm = TRUE)
  rbind(rate(-distance), rate(distance))
}

reference_judge <- function(cells, rows, expected, range, usual_rates) {
  z <- cells$z[rows, ]
  distance <- reference_distance(t(z - expected), range)
  own <- rep(colSums(!is.na(cells$z)) / (colSums(!is.na(cells$z)) + 200), each = 2)
  rates <- clip(own * reference_mild_rates(distance) + (1 - own) * usual_rates, 0.001, 0.15)
  ends <- 2.5 + 1.3 * (sqrt(-2 * log(rates / 3 * sqrt(2 * pi))) - 2.5)
  room <- pmin(ends[1, col(z)] + distance, ends[2, col(z)] - distance)
  weight <- replace(cells$kept[rows, ] * clip(room, 0, 1), is.na(z), 0)
  own <- weight * replace(z, is.na(z), 0)
  list(weight = weight, value = own + (1 - weight) * (expected + range$centre))
}

# The weights and imputed values of `new`, from an imputer learnt on `x`.
reference_imputer <- function(x, new) {
  range <- reference_range(x)
  start <- function(x) {
    z <- reference_standard(x, range)
    kept <- reference_weight(x, range)
    list(z = z, kept = kept, value = kept * replace(z, is.na(z), 0))
  }
  predictors <- which(rank(-range$spread) <= 2000)
  train <- start(x)
  for (rows in list(predictors, seq_len(ncol(x)))) {
    basis <- train$value
    fit <- reference_expected(basis, basis, predictors)
    expected <- (basis - (basis - fit$expected) / (1 - fit$own[col(basis)]))[rows, ]
    gaps <- t(train$z[rows, ] - expected)
    residuals <- reference_range(gaps, width = ncol(x))
    rates <- rowMeans(reference_mild_rates(reference_distance(gaps, residuals)))
    train$value[rows, ] <- reference_judge(train, rows, expected, residuals, rates)$value
  }
  test <- start(new)
  for (rows in list(predictors, seq_len(ncol(x)))) {
    expected <- reference_expected(basis, test$value, predictors)$expected[rows, ]
    judged <- reference_judge(test, rows, expected, lapply(residuals, `[`, rows), rates)
    test$value[rows, ] <- judged$value
  }
  list(weight = t(judged$weight), value = t(range$centre + range$spread * test$value))
}

reference_calibration <- function(scores, y, noise, smoothing, rows = seq_along(y)) {
  spread <- sqrt(mean((scores - rowMeans(scores))^2))
  loss <- function(log_slope) {
    odds <- t(exp(exp(log_slope) * t(scores)) * tabulate(y))
    prob <- proportions(odds, 1)[rows, ]
    given <- prob[cbind(seq_along(rows), y[rows])]
    likelihood <- (1 - noise) * given + noise / nlevels(y)
    -sum((1 - smoothing) * log(likelihood) + smoothing * rowMeans(log(prob))) +
      (0.5 + 450 / length(y)^2) * (log_slope + log(spread) - log(nlevels(y) - 1) / 2)^2 / 2
  }
  best <- optimise(loss, c(-6, 3), tol = 1e-8)
  c(slope = exp(best$minimum), loss = best$objective)
}
