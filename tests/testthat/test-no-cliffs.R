# Data that differ a little must give like results.

fresh_error <- function(fitter, draw, ..., seeds = 3) {
  over_seeds(seeds, function() {
    train <- draw(c(40, 40))
    error_rate(quietly(fitter(train$x, train$y, ...)), draw(c(150, 150)))
  })
}

test_both("offsets in new arrays cost alike at neighbouring widths", {
  error <- function(features) {
    shifted <- function(x, y) markers(10, 1.5)(x, y) + 2
    case_error(fitter, c(30, 30), features, markers(10, 1.5), shifted)
  }
  errors <- vapply(c(100, 101, 149, 150, 199, 200), error, 1)
  expect_lt(max(abs(diff(errors)[c(1, 3, 5)])), 0.08)
  expect_lt(max(errors[3:6]), 0.05)
})

test_both("ratings, clinical values and copy numbers are not taken for counts or intensities", {
  ratings <- function(x, y) pmin(pmax(round(3 + markers(10, 1.5)(x, y)), 1), 5)
  clinical <- function(x, y) {
    x <- markers(4, 2.5)(x, y)
    level <- exp(seq(0, 6, length.out = ncol(x) - 2))
    cbind(37 + 0.4 * x[, 1], 7.4 + 0.03 * x[, 2], t(level * exp(0.25 * t(x[, -(1:2)]))))
  }
  copies <- function(x, y) pmin(pmax(round(2 + 0.6 * markers(12, 1.2)(x, y)), 0), 4)
  cases <- list(
    list(49, ratings), list(50, ratings), list(49, clinical), list(50, clinical), list(300, copies)
  )
  for (case in cases) {
    draw <- function(n) draw_case(n, case[[1]], function(x, y) unname(case[[2]](x, y)))
    error <- fresh_error(fitter, draw)
    expect_equal(error, fresh_error(fitter, draw, transform = "none"))
    expect_lt(error, 0.08)
  }
})

test_both("a table that is wrongly logged does about as well", {
  copies <- function(x, y) pmin(pmax(round(2 + 0.6 * markers(12, 1.2)(x, y)), 0), 4)
  expect_lt(fresh_error(fitter, \(n) draw_case(n, 300, copies), transform = "log2"), 0.12)
})

test_both("a negative column among counts is used, and named", {
  draw <- function(n) {
    data <- count_study(n)
    score <- rnorm(sum(n), 4 * as.integer(data$y) - 12)
    list(x = cbind(data$x[, -seq(10, 300, by = 10)], score), y = data$y)
  }
  expect_lt(fresh_error(fitter, draw), 0.06)
  expect_message(do.call(fitter, draw(c(20, 20))), "counts.*not logged: \"score\"")
})

test_that("one fractional cell does not hide counts, and rounding does not make them", {
  set.seed(1)
  logs <- function(x) quietly(beta_nbc(x, gl(2, 20)))$normaliser$log
  low <- matrix(rpois(12000, outer(runif(40, 0.5, 2), runif(300, 0.3, 6))), 40)
  expect_true(logs(low))
  expect_true(logs(replace(low, 1, 2.5)))
  expect_false(logs(round(log2(count_study()$x + 1))))
  expect_false(logs(round(example_leukaemia()$x[1:40, ])))
})

test_both("an offset that follows the class is removed with a warning, unless it is all there is", {
  clean <- markers(20, 1.5)
  for (offset in c(0.17, 0.5, 2)) {
    another_day <- function(x, y) clean(x, y) + offset * (y == 2)
    expect_lt(case_error(fitter, c(30, 30), 500, another_day, clean), 0.05)
  }
  set.seed(1)
  another_day <- function(x, y) clean(x, y) + 0.5 * (y == 2)
  expect_warning(
    do.call(fitter, draw_case(c(30, 30), 500, another_day)), "follow the class.*removed"
  )
  expect_no_warning(do.call(fitter, draw_case(c(30, 30), 500, clean)))
  only <- draw_case(c(30, 30), 300, markers(300, 1))
  expect_warning(do.call(fitter, only), "follow the class.*kept")
  expect_warning(do.call(fitter, c(only, tune = FALSE, normalize = "auto")), "kept")
})

test_both("saving the data with fewer digits hardly moves a probability", {
  data <- example_leukaemia()
  expected <- probs(fitter(data$x, data$y), data$x)
  for (seed in 1:4) {
    set.seed(seed)
    x <- data$x + rnorm(length(data$x), sd = 1e-4)
    expect_lt(max(abs(probs(fitter(x, data$y), data$x) - expected)), 0.05)
  }
})

test_both("a panel of counts reads its own genes and a few references", {
  set.seed(1)
  train <- count_study(c(30, 30))
  fit <- quietly(fitter(train$x, train$y, features = 5))
  read <- fit$features[fit$feature_map$read]
  expect_length(read, 20)
  test <- count_study(c(100, 100))
  expect_equal(scores(fit, test$x[, read]), scores(fit, test$x))
  expect_lt(error_rate(fit, list(x = test$x[, read], y = test$y)), 0.06)
  expect_error(
    predict(fit, test$x[, rownames(coef(fit)$mean)]), "none of the model's reference genes"
  )
  if (inherits(fit, "beta_nbc")) expect_equal(rownames(linear_rule(fit)$weights), read)
})

test_both("a panel of logs is not moved by an offset, and can do without its references", {
  data <- example_leukaemia()
  test <- seq(1, 79, by = 3)
  fit <- fitter(data$x[-test, ], data$y[-test], features = 10)
  expect_equal(scores(fit, data$x[test, ] + 0.5), scores(fit, data$x[test, ]))
  expect_warning(calls <- predict(fit, data$x[test, rownames(coef(fit)$mean)]), "reference genes")
  expect_gt(mean(calls == data$y[test]), 0.7)
})
