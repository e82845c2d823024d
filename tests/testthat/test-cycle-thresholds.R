test_both("a panel refuses cycle thresholds, and classifies them with transform = \"ct\"", {
  set.seed(1)
  draw <- new_laboratories(effect = 2)()
  flat <- within(wide_study(shift = 2), x <- x + 8)
  for (data in list(draw(c(30, 30)), flat)) {
    fit <- do.call(fitter, c(data[c("x", "y")], features = 10))
    x <- data$x[, fit$feature_map$read]
    expect_warning(classes <- predict(fit, 35 - x), "No call.*transform = \"ct\"")
    expect_true(all(is.na(classes)))
    expect_error(adapt_model(fit, 35 - x), "transform = \"ct\"")
    expect_equal(scores(fit, 35 - x, transform = "ct"), scores(fit, x))
    validation <- quietly(validate_model(fit, 35 - x, data$y, transform = "ct"))
    expect_gt(validation$metrics$accuracy, 0.95)
  }
})

test_both("a model of counts adapts to qPCR assays that each have their own offset", {
  set.seed(1)
  fit <- quietly(do.call(fitter, c(count_study(), features = 10)))
  cohort <- count_study(c(30, 20))
  cycles <- t(rnorm(300, 35, 1.5) - t(log2(cohort$x + 1)))[, fit$feature_map$read]
  adapted <- adapt_model(fit, cycles, transform = "ct")
  expect_lt(error_rate(adapted, list(x = cycles, y = cohort$y)), 0.05)
})

test_both("a model trained on cycle thresholds is that of the negated values", {
  set.seed(1)
  data <- new_laboratories(features = 200)()(c(20, 20))
  cycles <- 35 - data$x
  settings <- list(
    list(), list(tune = FALSE), list(features = paste0("g", 1:10)), list(batch = rep(1:2, 20))
  )
  for (options in settings) {
    fit <- do.call(fitter, c(list(cycles, data$y, transform = "ct"), options))
    expected <- do.call(fitter, c(list(-cycles, data$y, transform = "none"), options))
    expect_lt(mean(abs(probs(fit, cycles) - probs(expected, -cycles))), 0.01)
    expect_equal(coef(fit)$mean, coef(expected)$mean, tolerance = 0.01)
  }
  expect_output(print(fit), "Scale: +Ct")
  expect_lt(mean(abs(probs(fit, data$x, transform = "none") - probs(fit, cycles))), 0.01)
  spiked <- replace(cycles, 1, cycles[1] + 12)
  expect_lt(abs(repair_outliers(fit, spiked)[1] - cycles[1]), 4)
  expect_error(predict(fit, cycles, transform = "log10"), "transform")
})

test_that("the linear rule of a model of cycle thresholds applies to those values", {
  data <- tiny_study()
  fit <- beta_nbc(35 - data$x, data$y, transform = "ct", beta = 0)
  rule <- linear_rule(fit)
  expect_equal(t(t((35 - data$x) %*% rule$weights) + rule$intercept), scores(fit, 35 - data$x))
})
