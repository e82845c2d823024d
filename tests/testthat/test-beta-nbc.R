test_that("the per-cell estimates match the slow version on every vector path", {
  set.seed(1)
  data <- simulate_expression(c(7, 33, 64), 37)
  x <- contaminate(data$x)
  x[sample(length(x), 100)] <- NA
  slow <- t(apply(x, 2, reference_cell_fit, data$y, 0.3))
  for (lanes in c(2, 4, 8)) {
    fast <- with_lanes(lanes, coef(beta_nbc(x, data$y, beta = 0.3, tune = FALSE)))
    expect_equal(cbind(fast$mean, fast$sd), slow, tolerance = 1e-3, ignore_attr = TRUE)
  }
})

test_that("estimates stay at the truth when a fifth of the cells are outliers", {
  set.seed(1)
  data <- simulate_expression(c(300, 300), 6)
  estimates <- coef(beta_nbc(contaminate(data$x, 0.2), data$y))
  expect_lt(max(abs(estimates$mean - rep(c(0, 2), each = 6))), 0.25)
  expect_lt(max(abs(estimates$sd - 1)), 0.25)
})

test_that("a decorrelated rule is shrunken linear discriminant analysis", {
  set.seed(1)
  # The Gram matrix is taken over genes, over samples, and in parts. Uniform noise has no outliers.
  for (shape in list(c(40, 8), c(40, 45), c(2100, 3), c(400, 50))) {
    n <- shape[1]
    y <- gl(2, n / 2)
    x <- matrix(runif(prod(shape)), n) + runif(n) + as.integer(y) / 3
    fit <- beta_nbc(x, y, tune = FALSE, decorrelate = 0.4, beta = 0)
    means <- rowsum(x, y) / (n / 2)
    within <- crossprod(x - means[y, ]) / (n - 2)
    direction <- solve(0.6 * diag(diag(within)) + 0.4 * within, means[2, ] - means[1, ])
    expect_equal(
      drop(linear_rule(fit)$weights %*% c(-1, 1)),
      0.6 * direction,
      ignore_attr = TRUE,
      tolerance = 1e-6
    )
  }
})

test_that("the published estimator and its repair rule match the slow version", {
  set.seed(1)
  train <- simulate_expression(c(40, 42, 30), 7)
  x <- contaminate(train$x, 0.3, samples = 0.1)
  new <- contaminate(simulate_expression(c(20, 20, 20), 7)$x, 0.3, samples = 0.5)
  slow <- reference_published_beta(x, train$y, 0.1)
  for (threshold in c("range", "quantile")) {
    fit <- beta_nbc(x, train$y, method = "published", beta = 0.1, threshold = threshold)
    expect_equal(coef(fit)$mean, slow$mean, tolerance = 1e-8)
    expect_equal(coef(fit)$sd[, 1], sqrt(slow$variance), tolerance = 1e-8)
    expected <- reference_published_scores(slow, x, train$y, new, 0.1, threshold)
    expect_equal(scores(fit, new), expected, tolerance = 1e-8, ignore_attr = TRUE)
  }
})

test_that("beta = 0 is classical naive Bayes, as in e1071 with pooled variances", {
  skip_if_not_installed("e1071")
  fit <- beta_nbc(Species ~ ., iris, method = "published", beta = 0)
  peer <- e1071::naiveBayes(Species ~ ., iris)
  peer$tables <- lapply(peer$tables, function(table) {
    table[, 2] <- sqrt(mean(table[, 2]^2) * 49 / 50)
    table
  })
  expect_equal(
    probs(fit, iris),
    predict(peer, iris, type = "raw", threshold = 0),
    ignore_attr = TRUE
  )
})

test_that("cross-validation raises the published beta when there are outliers", {
  set.seed(1)
  data <- simulate_expression(c(100, 100), 5)
  damaged <- contaminate(data$x, 0.4, size = c(2, 4), samples = 0.25)
  chosen <- function(x) beta_nbc(x, data$y, method = "published")$beta
  expect_gt(chosen(damaged), chosen(data$x))
})

test_that("collapsed weights are an error that points the way out", {
  data <- example_leukaemia()
  expect_error(
    beta_nbc(data$x, data$y, method = "published"),
    "collapsed.*fewer `features`.*adaptive"
  )
  fit <- beta_nbc(data$x, data$y, method = "published", features = 10)
  expect_lt(error_rate(fit, data), 0.2)
})

test_that("both forms pass the paper's first two simulations", {
  for (method in c("adaptive", "published")) {
    error <- function(share, ...) {
      draw <- function() {
        data <- simulate_expression(...)
        list(x = contaminate(data$x, 0.2, samples = share), y = data$y)
      }
      train <- draw()
      error_rate(beta_nbc(train$x, train$y, method = method), draw())
    }
    expect_lt(over_seeds(5, function() error(0.25, c(40, 42), 10, 2)), 0.03)
    expect_lt(over_seeds(3, function() error(0.3, c(30, 30), 60, 5, design = "blocks")), 0.05)
  }
})
