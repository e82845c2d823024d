draw_shifted_study <- function(class_sizes, feature_count = 403) {
  data <- wide_study(class_sizes, feature_count, 80, 2)
  data$x <- t(t(data$x) + rnorm(feature_count, 8, 1.5))
  c(data, list(shifted = t(t(data$x) + rnorm(feature_count, sd = 3)) / 3 - 5))
}

test_that("marker weights follow their equation", {
  set.seed(1)
  means <- matrix(rnorm(200), 50)
  counts <- matrix(sample(5:30, 200, TRUE) / 1, 50)
  variance <- rexp(50)
  expect_equal(
    cpp_compute_marker_weights(means, counts, variance, 0.7, 1.5, new_runner(2)),
    reference_marker_weights(means, counts, variance, 0.7)
  )
})

test_both("a shifted sample gets the scores of the slow version, at every vector width", {
  set.seed(1)
  for (class_sizes in list(c(15, 15), rep(8, 5))) {
    data <- draw_shifted_study(class_sizes)
    fit <- do.call(fitter, data[c("x", "y")])
    x <- contaminate(data$shifted[1:6, ], 0.05, spread = 1 / 3)
    x[1:3, sample(403, 100)] <- NA
    scorer <- fit$shift_scorer
    expected <- t(apply(x[, scorer$markers], 1, reference_shift_scores, scorer = scorer))
    for (lanes in c(2, 4, 8)) {
      actual <- with_lanes(lanes, scores(raise_blend_weight(fit, 1), x))
      expect_equal(actual - rowMeans(actual), expected - rowMeans(expected), ignore_attr = TRUE)
    }
  }
})

test_both("the blend is continuous, and leaves samples like the training ones alone", {
  set.seed(1)
  laboratory <- new_laboratories()
  draw <- laboratory()
  fit <- do.call(fitter, draw(c(30, 30)))
  x <- draw(c(20, 20))$x
  expect_equal(scores(fit, x), scores(remove_alignment(fit), x))
  path <- outer(seq(0, 2.5, by = 0.01), rnorm(600)) + rep(x[1, ], each = 251)
  colnames(path) <- colnames(x)
  log_odds <- scores(fit, path) %*% c(1, -1)
  expect_lt(max(abs(diff(log_odds))), 0.05 * max(abs(log_odds)))
  weights <- score_genes(fit, new_source(path, TRUE), new_runner(1), FALSE)$blend_weight
  expect_equal(range(weights), c(0, 1))
})

test_both("outliers in a shifted cohort cost at most 2 points, adapted or not", {
  errors <- vapply(1:3, FUN.VALUE = numeric(4), function(seed) {
    set.seed(seed)
    laboratory <- new_laboratories(markers = 60)
    fit <- do.call(fitter, laboratory()(c(30, 30)))
    clean <- laboratory(1.2)(c(50, 50))
    spiked <- list(x = contaminate(clean$x, 0.05), y = clean$y)
    sapply(list(clean, spiked), function(cohort) {
      c(error_rate(fit, cohort), error_rate(adapt_model(fit, cohort$x), cohort))
    })
  })
  expect_lt(max(rowMeans(errors[3:4, ] - errors[1:2, ])), 0.02)
})

test_both("many classes, a panel and sparse input all reach the scorer", {
  set.seed(1)
  y <- gl(20, 8)
  means <- matrix(rnorm(20 * 300, sd = 1.2), 20) + rep(rnorm(300, 8, 1.5), each = 20)
  draw <- function() `colnames<-`(means[y, ] + rnorm(160 * 300), paste0("g", 1:300))
  shifted <- list(x = t(t(draw()) + rnorm(300, sd = 1.5)), y = y)
  expect_lt(error_rate(fitter(draw(), y), shifted), 0.02)
  panel <- fitter(draw(), y, features = 60)
  expect_lt(error_rate(panel, shifted), 0.1)
  sparse <- Matrix::Matrix(shifted$x, sparse = TRUE)
  expect_equal(scores(panel, sparse), scores(panel, shifted$x[, panel$feature_map$read]))
})

test_both("a panel is seldom confidently wrong in another laboratory", {
  rate <- over_seeds(8, function() {
    laboratory <- new_laboratories(effect = 2)
    fit <- do.call(fitter, c(laboratory()(c(30, 30)), features = 10))
    cohort <- laboratory(2)(c(30, 30))
    mean(probs(fit, cohort$x)[cbind(1:60, 3 - as.integer(cohort$y))] > 0.9)
  })
  expect_lt(rate, 0.06)
})

test_both("a query with only its variable genes does about as well as a refit", {
  set.seed(1)
  train <- count_study(c(40, 40))
  query <- count_study(c(100, 100))
  genes <- c(seq(10, 120, by = 10), sample(setdiff(1:300, seq(10, 300, by = 10)), 80))
  query$x <- query$x[, genes]
  fit <- quietly(fitter(train$x, train$y))
  refit_error <- error_rate(quietly(fitter(train$x[, genes], train$y)), query)
  expect_lt(error_rate(fit, query), refit_error + 0.02)
  expect_lt(error_rate(quietly(adapt_model(fit, query$x)), query), refit_error + 0.02)
})

test_both("feature_cells() gives the values and weights that predict() uses", {
  data <- example_leukaemia()
  feature <- colnames(data$x)[7]
  for (features in list("auto", colnames(data$x)[1:20])) {
    fit <- quietly(fitter(data$x, data$y, features = features))
    expected <- feature_cells(fit, data$x, feature)
    actual <- feature_cells(fit, 2^data$x, feature)
    expect_gt(cor(actual$value, expected$value), 0.95)
    expect_lt(mean(abs(actual$weight - expected$weight)), 0.02)
  }
})
