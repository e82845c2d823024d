set.seed(1)
draw <- function(n) wide_study(n, 10, 4, 0.8)
train <- draw(c(60, 60))
test <- draw(c(40, 50))
fit <- beta_nbc(train$x, train$y)

test_that("a validation measures predict()'s calls, as a cross-validation does", {
  result <- validate_model(fit, test$x, test$y, positive = "class2")
  expected <- class_metrics(test$y, predict(fit, test$x), probs(fit, test$x), "class2")
  expect_equal(result$metrics, expected)
  cv <- cross_validate(train$x, train$y, positive = "class2", repeats = 3)
  expect_named(result$predictions, names(cv$predictions))
  for (own in list(result, cv)) {
    expect_output(print(own), "Positive class: +class2.*Sensitivity.*Specificity.*AUC.*interval")
    expect_equal(sum(summary(own)$confusion), own$metrics$n[1])
    expect_equal(summary(own)$classes$sensitivity[2], mean(own$metrics$sensitivity))
    expect_output(print(summary(own)), "against the rest")
  }
  by_name <- validate_model(fit, data.frame(test$x, class = test$y), "class", positive = "class2")
  expect_equal(by_name$metrics, expected)
  expect_message(validate_model(fit, test$x, replace(test$y, 1, NA)), "no label")
  expect_error(validate_model(fit, test$x, rep("other", 90)), "\"other\"")
  expect_output(print(summary(validate_model(fit, test$x[1:5, ], test$y[1:5]))), "5 samples")
})

test_that("the intervals agree with pROC and binom.test()", {
  skip_if_not_installed("pROC")
  metrics <- validate_model(fit, test$x, test$y)$metrics
  expected <- pROC::ci.auc(test$y, probs(fit, test$x)[, 2], quiet = TRUE)
  expect_equal(c(metrics$auc_lower, metrics$auc, metrics$auc_upper), as.vector(expected))
  expected <- binom.test(40 * metrics$sensitivity, 40)$conf.int
  expect_equal(c(metrics$sensitivity_lower, metrics$sensitivity_upper), as.vector(expected))
  expect_lt(class_metrics(gl(2, 4), prob = 8:1 / 9)$auc_lower, 0.7)
})

test_that("copies of the samples do not narrow the intervals, given their groups", {
  width <- function(own) unlist(own[grep("upper", names(own))] - own[grep("lower", names(own))])
  once <- width(validate_model(fit, test$x, test$y)$metrics)
  rows <- rep(1:90, 4)
  copies <- function(...) width(validate_model(fit, test$x[rows, ], test$y[rows], ...)$metrics)
  expect_equal(copies(groups = rows), once, tolerance = 0.05)
  expect_true(all(copies() < 0.6 * once))
})

test_that("a cut-off is part of the model, wherever it calls", {
  cv <- cross_validate(train$x, train$y, positive = "class2")
  cut_off <- choose_threshold(cv, sensitivity = 0.95)
  strict <- unserialize(serialize(set_threshold(fit, "class2", cut_off), NULL))
  expect_equal(predict(strict, test$x) == "class2", unname(probs(fit, test$x)[, 2] >= cut_off))
  expect_identical(probs(strict, test$x), probs(fit, test$x))
  expect_output(print(strict), "Cut-off: +class2")
  expect_gt(validate_model(strict, test$x, test$y)$metrics$sensitivity, 0.85)
  with_cut_off <- function(x, y) set_threshold(beta_nbc(x, y), "class2", cut_off)
  again <- cross_validate(train$x, train$y, with_cut_off, folds = cv, positive = "class2")
  expect_gte(again$metrics$sensitivity, 0.95)
  expect_identical(set_threshold(strict, threshold = NULL), fit)
  expect_error(set_threshold(fit, "ill", 0.5), "\"class1\"")
  expect_error(set_threshold(fit, "class1", 2), "from 0 to 1")
  never <- set_threshold(beta_nbc(iris, "Species"), "setosa", 1)
  expect_equal(as.character(predict(never, iris[c(1, 150), ])), c("versicolor", "virginica"))
})

test_both("sets cover each class at their level, and hold the call", {
  coverage <- rowMeans(vapply(1:8, FUN.VALUE = numeric(3), function(seed) {
    set.seed(seed)
    shape <- function(x, y) x + outer(y, 1:50, \(y, gene) 0.8 * (gene %% 10 == y))
    train <- draw_case(c(60, 40, 20), 50, shape)
    test <- draw_case(c(100, 100, 100), 50, shape)
    fit <- quietly(fitter(train$x, train$y))
    sets <- quietly(predict(fit, test$x, type = "set"))
    expect_true(all(sets[cbind(1:300, quietly(predict(fit, test$x)))]))
    expect_lt(mean(sets), 0.8)
    tapply(sets[cbind(1:300, test$y)], test$y, mean)
  }))
  expect_true(all(coverage > 0.86 & coverage < 0.97))
})

test_that("sets grow with their level, and need held-out scores", {
  sets <- function(...) quietly(predict(fit, rbind(test$x, NA), type = "set", ...))
  expect_true(all(sets(level = 0.99) >= sets(level = 0.8), na.rm = TRUE))
  expect_true(all(sets(level = 1)[1:90, ]))
  expect_true(all(is.na(sets()[91, ])))
  untuned <- beta_nbc(train$x, train$y, tune = FALSE)
  expect_error(predict(untuned, test$x, type = "set"), "inner cross-validation")
})
