# New samples on another scale, or from another platform, called one at a time.

test_both("a sample's scale does not matter", {
  data <- example_leukaemia()
  train <- seq(1, 79, by = 2)
  x <- data$x[-train, ]
  others <- list(x, 2^x, x * log10(2), x * log(2), t(scale(t(x))), 1e6 * proportions(2^x, 1))
  for (cells in list(data$x, 2^data$x)) {
    fit <- quietly(fitter(cells[train, ], data$y[train]))
    right <- error_rate(fit, list(x = if (fit$normaliser$log) 2^x else x, y = data$y[-train]))
    for (other in others) {
      expect_lt(error_rate(fit, list(x = other, y = data$y[-train])), right + 0.055)
    }
  }
  expect_warning(
    predict(fitter(data$x, data$y), 2^data$x[1:3, ]), "another scale \\(3\\)"
  )
})

test_both("a model of counts calls CPM and log CPM", {
  set.seed(1)
  train <- count_study()
  test <- count_study(c(50, 50))
  fit <- quietly(fitter(train$x, train$y))
  cpm <- 1e6 * proportions(test$x, 1)
  for (x in list(cpm, log2(cpm + 1), log(test$x + 0.5))) {
    expect_lt(error_rate(fit, list(x = x, y = test$y)), 0.03)
  }
})

test_both("a panel gives logged counts the right call or none", {
  set.seed(1)
  train <- count_study(c(30, 30))
  test <- count_study(c(30, 30))
  fit <- quietly(fitter(train$x, train$y, features = 10))
  logs <- log2(test$x + 1)
  calls <- quietly(predict(fit, logs[, fit$feature_map$read]))
  expect_equal(sum(calls != test$y, na.rm = TRUE), 0)
  expect_lt(error_rate(fit, list(x = logs, y = test$y)), 0.05)
})

test_both("a blank array gets no call", {
  data <- example_leukaemia()
  for (options in list(list(), list(features = 10), list(tune = FALSE))) {
    fit <- do.call(fitter, c(data[c("x", "y")], options))
    blank <- rbind(zeros = 0 * data$x[1, ], sevens = 7, fine = data$x[1, ])
    expect_warning(calls <- predict(fit, blank), "blank.*zeros.*sevens")
    expect_equal(unname(is.na(calls)), c(TRUE, TRUE, FALSE))
  }
})

test_both("another platform's samples are called, with doubt that grows with their shift", {
  for (signs in list(c(1, -1), 1)) {
    set.seed(1)
    laboratory <- new_laboratories(markers = 60, signs = signs)
    fit <- quietly(do.call(fitter, laboratory()(c(30, 30))))
    cohorts <- lapply(c(1, 2, 6), function(shift) laboratory(shift)(c(20, 20)))
    expect_lt(error_rate(fit, cohorts[[1]]), 0.05)
    certainty <- vapply(cohorts, function(cohort) mean(apply(probs(fit, cohort$x), 1, max)), 1)
    expect_false(is.unsorted(-certainty))
    expect_lt(certainty[3], 0.85)
  }
  warnings <- capture_warnings(predict(fit, cohorts[[2]]$x))
  expect_length(warnings, 1)
  expect_match(warnings, "genes are shifted.*adapt_model")
})

test_both("a foreign sample's result is its own, and is the sum of its contributions", {
  set.seed(1)
  laboratory <- new_laboratories()
  train <- laboratory()(c(40, 20))
  fit <- fitter(train$x, train$y)
  x <- rbind(train$x[1, ], 2^train$x[2, ], laboratory(0.8)(c(2, 2))$x, laboratory(2)(c(1, 1))$x)
  x[7, 1:10] <- NA
  together <- scores(fit, x)
  expect_equal(t(apply(x, 1, scores, fit = fit)), together, ignore_attr = TRUE)
  withr::with_options(list(sturdybayes.block_cells = 1300), expect_equal(scores(fit, x), together))
  parts <- contributions(fit, x)
  expect_equal(t(t(apply(parts, c(1, 3), sum)) + attr(parts, "offset")), together)
  odds <- function(prior) scores(fit, x, prior = prior) %*% c(-1, 1)
  expect_equal(odds(c(0.1, 0.9)), odds(c(0.5, 0.5)) + log(9))
})

test_both("a default model holds no training sample", {
  set.seed(1)
  data <- wide_study(c(13, 14), 211)
  numbers <- unlist(rapply(unclass(fitter(data$x, data$y)), \(part) if (is.double(part)) c(part)))
  expect_gt(length(numbers), length(data$x))
  expect_false(any(data$x %in% numbers))
})

test_both("a model that keeps offsets gives no call on another scale", {
  data <- example_leukaemia()
  fit <- fitter(data$x, data$y, normalize = "none")
  expect_warning(calls <- predict(fit, 2^data$x[1:3, ]), "another scale")
  expect_true(all(is.na(calls)))
})

test_both("a modest change of scale is undone, though the cells still lie near their centres", {
  set.seed(1)
  draw <- new_laboratories(effect = 1)()
  fit <- do.call(fitter, draw(c(30, 30)))
  x <- draw(c(20, 20))$x
  expect_warning(prob <- predict(fit, t(scale(t(x))), type = "prob"), "another scale \\(40\\)")
  expect_lt(mean(abs(prob - probs(fit, x))), 0.02)
})
