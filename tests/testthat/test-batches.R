join_cohorts <- function(...) {
  cohorts <- list(...)
  ys <- lapply(cohorts, `[[`, "y")
  x <- do.call(rbind, lapply(cohorts, `[[`, "x"))
  list(x = x, y = unlist(ys), batch = rep(letters[seq_along(ys)], lengths(ys)))
}

test_both("a batch that partly follows the class is removed, with a warning", {
  error <- over_seeds(4, function() {
    laboratory <- new_laboratories(effect = 0.9, signs = 1)
    first <- laboratory()
    second <- laboratory(0.5)
    train <- join_cohorts(first(c(51, 9)), second(c(9, 51)))
    expect_warning(fit <- do.call(fitter, train), "partly follows.*a: 51 control, 9 case")
    fresh <- join_cohorts(first(c(50, 50)), second(c(50, 50)))
    error_rate(fit, fresh)
  })
  expect_lt(error, 0.12)
})

test_both("removing a confounded batch does not make noise look like signal", {
  accuracy <- over_seeds(12, function() {
    laboratory <- new_laboratories(effect = 0)
    train <- join_cohorts(laboratory()(c(25, 5)), laboratory(0.5)(c(5, 25)))
    quietly(do.call(fitter, train))$calibration$accuracy
  })
  expect_lt(accuracy, 0.57)
})

test_both("cohorts may be on different scales, and may lack a class", {
  set.seed(1)
  laboratory <- new_laboratories()
  unlogged <- function(draw) function(n) within(draw(n), x <- 2^x)
  sites <- list(laboratory(), unlogged(laboratory(1)), laboratory(1, 0.3))
  train <- join_cohorts(sites[[1]](c(15, 15)), sites[[2]](c(10, 10)), sites[[3]](c(0, 12)))
  fit <- quietly(do.call(fitter, train))
  expect_true(all(top_features(fit, 20)$feature %in% paste0("g", 1:30)))
  expect_output(print(fit), "Batches: +3")
  for (site in sites) {
    expect_lt(error_rate(fit, site(c(30, 30))), 0.05)
  }
})

test_both("batches of counts give a model of counts, and a panel", {
  set.seed(1)
  effect <- 2^rnorm(300, sd = 0.3)
  second <- function(n) within(count_study(n), x <- round(t(t(x) * effect)))
  train <- join_cohorts(count_study(), second(c(20, 20)))
  for (features in list("auto", 8)) {
    fit <- quietly(do.call(fitter, c(train, features = features)))
    fresh <- join_cohorts(count_study(), second(c(20, 20)))
    fresh$x <- fresh$x[, fit$feature_map$read]
    expect_lt(error_rate(fit, fresh), 0.04)
  }
})

test_that("a batch is a vector or a column, and must not be the class", {
  data <- cbind(iris, site = rep(1:3, 50))
  expected <- beta_nbc(iris[1:4], iris$Species, batch = data$site)
  expect_equal(beta_nbc(Species ~ ., data, batch = "site"), expected)
  expect_gt(mean(predict(expected, iris) == iris$Species), 0.94)
  expect_error(beta_nbc(iris[1:4], iris$Species, batch = iris$Species), "cannot be told from")
  expect_error(beta_nbc(iris[1:4], iris$Species, batch = c(NA, data$site[-1])), "missing for")
})

test_both("cross-validation leaves out one cohort at a time, and says so", {
  set.seed(1)
  laboratory <- new_laboratories(markers = 60)
  train <- do.call(join_cohorts, lapply(1:3, function(site) laboratory(0.7)(c(10, 10))))
  for (adapt in c(FALSE, TRUE)) {
    options <- c(train, fitter = fitter, adapt = adapt)
    expect_message(cv <- do.call(cross_validate, options), "one batch at a time")
    expect_equal(cv$predictions$fold, match(train$batch, letters))
    expect_gt(cv$metrics$accuracy, 0.95)
  }
  expect_output(print(cv), "3 batches, each left out")
})

test_that("a fold whose other batches are the classes is still scored, with a warning", {
  set.seed(1)
  draw <- new_laboratories()()
  train <- join_cohorts(draw(c(10, 10)), draw(c(10, 0)), draw(c(0, 10)))
  warnings <- capture_warnings(cv <- suppressMessages(do.call(cross_validate, train)))
  expect_length(warnings, 2)
  expect_match(warnings[2], "fold 1.*other batches are the classes")
  expect_gt(cv$metrics$accuracy, 0.9)
})

test_both("new samples of the training batches are not flagged", {
  set.seed(1)
  laboratory <- new_laboratories()
  sites <- lapply(1:4, function(site) laboratory(0.7))
  draw <- function() do.call(join_cohorts, lapply(sites, function(site) site(c(10, 10))))
  fit <- do.call(fitter, draw())
  expect_lt(mean(outliers(fit, draw()$x)$samples$flagged), 0.1)
})
