test_both("iris and damaged microarrays are classified well", {
  expect_gte(mean(predict(fitter(Species ~ ., data = iris), iris) == iris$Species), 0.94)
  data <- example_leukaemia()
  train <- seq(1, 79, by = 2)
  fit <- fitter(data$x[train, ], data$y[train])
  set.seed(1)
  clean <- predict(fit, data$x[-train, ])
  expect_gt(mean(clean == data$y[-train]), 0.75)
  expect_warning(damaged <- predict(fit, contaminate(data$x[-train, ])), "damaged cells")
  expect_gt(mean(damaged == clean), 0.89)
})

test_both("the three types agree, and a prior moves the odds by Bayes' rule", {
  data <- tiny_study()
  fit <- fitter(data$x, data$y)
  prob <- probs(fit, data$x)
  expect_identical(predict(fit, data$x), setNames(data$y, rownames(data$x)))
  expect_equal(prob, proportions(exp(scores(fit, data$x)), 1))
  moved <- probs(fit, data$x, prior = c(B = 0.9, A = 0.1))
  expect_equal(moved[, "B"] / moved[, "A"], 9 * prob[, "B"] / prob[, "A"])
  expect_equal(probs(fitter(data$x, data$y, prior = c(B = 9, A = 1)), data$x), moved)
  expect_length(predict(fit, data$x[0, ]), 0)
})

test_both("a sample's result does not depend on the others", {
  set.seed(1)
  data <- wide_study(features = 301)
  fit <- fitter(data$x, data$y)
  new <- contaminate(data$x[1:19, ])
  alone <- t(sapply(1:19, function(i) scores(fit, new[i, ])))
  expect_equal(scores(fit, new), alone, tolerance = 1e-12, ignore_attr = TRUE)
})

test_both("samples without a call share one warning that gives each cause", {
  data <- tiny_study()
  fit <- fitter(data$x, data$y)
  new <- rbind(data$x[1:2, ], empty = NA, raw = 2^data$x[3, ], between = colMeans(data$x))
  warnings <- capture_warnings(calls <- predict(fit, new, min_prob = 0.95))
  expect_length(warnings, 1)
  expect_match(warnings, "Nothing usable.*empty.*another scale.*raw.*min_prob.*between")
  expect_equal(unname(is.na(calls)), c(FALSE, FALSE, TRUE, TRUE, TRUE))
  expect_true(all(is.na(probs(fit, new)[c("empty", "raw"), ])))
})

test_both("a clear call stands through dropouts, saturation, heavy tails and missing cells", {
  set.seed(1)
  damages <- list(
    function(x) contaminate(x, 0.3, values = numeric),
    function(x) contaminate(x, 0.3, values = function(n) rep(16, n)),
    function(x) x + rt(length(x), 2) / 3,
    function(x) contaminate(x, 0.3, values = function(n) rep(NA, n))
  )
  train <- wide_study(markers = 30, shift = 2)
  test <- wide_study(markers = 30, shift = 2)
  clean <- fitter(train$x + 8, train$y)
  for (damage in damages) {
    damaged <- list(x = damage(test$x + 8), y = test$y)
    expect_lt(error_rate(clean, damaged), 0.02)
    expect_lt(error_rate(fitter(damage(train$x + 8), train$y), damaged), 0.04)
  }
})

test_both("foreign samples are named in one warning, and ordinary ones pass quietly", {
  data <- example_leukaemia()
  held_out <- seq(1, 79, by = 5)
  fit <- fitter(data$x[-held_out, ], data$y[-held_out])
  expect_silent(predict(fit, data$x[held_out, ]))
  warnings <- capture_warnings(calls <- predict(fit, data$t_cell))
  expect_length(warnings, 1)
  expect_match(warnings, "unlike the training data: \"[0-9]{5}")
  expect_false(anyNA(calls))
  expect_gte(mean(outliers(fit, data$t_cell)$samples$flagged), 0.8)
  set.seed(1)
  for (shape in list(c(10, 2000), c(30, 300), c(50, 5))) {
    train <- wide_study(shape[c(1, 1)], shape[2], 5, 3)
    expect_silent(predict(fitter(train$x, train$y), wide_study(c(50, 50), shape[2], 5, 3)$x))
  }
})
