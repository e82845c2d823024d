test_both("a model adapts to any mix of classes, and then calls every class", {
  for (mix in list(c(20, 20), c(36, 4), c(0, 30), c(1, 1))) {
    results <- vapply(1:3, FUN.VALUE = c(1, 1), function(seed) {
      set.seed(seed)
      laboratory <- new_laboratories(markers = 60)
      fit <- do.call(fitter, laboratory()(c(30, 30)))
      other <- laboratory(1, 0.4)
      adapted <- adapt_model(fit, 2^other(mix)$x)
      expect_equal(adapted$prior, fit$prior)
      later <- other(c(50, 50))
      later$x <- 2^later$x
      c(error_rate(adapted, later), adapted$adaptation$mix$share[2])
    })
    expect_lt(mean(results[1, ]), 0.03)
    expect_lt(abs(mean(results[2, ]) - mix[2] / sum(mix)), 0.15)
  }
})

test_both("three labelled controls locate a shift that looks like the other class", {
  set.seed(1)
  laboratory <- new_laboratories()
  fit <- do.call(fitter, laboratory()(c(30, 30)))
  other <- function(n) {
    cohort <- draw(n)
    cohort$x[, 1:30] <- t(t(cohort$x[, 1:30]) + c(1.5, -1.5))
    cohort
  }
  draw <- laboratory(1)
  later <- other(c(50, 50))
  controls <- other(c(20, 0))$x
  expect_gt(error_rate(adapt_model(fit, controls), later), 0.3)
  expect_lt(error_rate(adapt_model(fit, controls, rep(c("control", NA), c(3, 17))), later), 0.05)
  expect_lt(error_rate(adapt_model(fit, controls[1:3, ], rep("control", 3)), later), 0.05)
  expect_error(adapt_model(fit, controls, rep("healthy", 20)), "healthy.*control")
})

test_both("adapting to samples like the training ones changes little", {
  data <- example_leukaemia()
  train <- seq(1, 79, by = 2)
  fit <- fitter(data$x[train, ], data$y[train])
  x <- data$x[-train, ]
  for (rows in list(TRUE, data$y[-train] == "NEG", 1:10)) {
    expect_lt(mean(abs(probs(adapt_model(fit, x[rows, ]), x) - probs(fit, x))), 0.03)
  }
})

test_both("genes z-scored in their cohort get modest calls, and good ones after adapting", {
  set.seed(1)
  laboratory <- new_laboratories(markers = 60)
  fit <- do.call(fitter, laboratory()(c(30, 30)))
  cohort <- laboratory()(c(45, 15))
  cohort$x <- scale(cohort$x)
  expect_warning(predict(fit, cohort$x), "adapt_model")
  adapted <- adapt_model(fit, cohort$x)
  expect_no_warning(predict(adapted, cohort$x))
  expect_lt(error_rate(adapted, cohort), 0.02)
  expect_gt(adapt_model(fit, cohort$x, use_mix = TRUE)$prior[["control"]], 0.65)
})

test_both("a platform may lack genes or not measure them, and its cells may be damaged", {
  set.seed(1)
  laboratory <- new_laboratories(markers = 80)
  fit <- do.call(fitter, laboratory()(c(30, 30)))
  other <- laboratory(1)
  measure <- function(n) {
    cohort <- other(n)
    cohort$x[, seq(1, 600, by = 7)] <- 4
    list(x = contaminate(cohort$x, 0.05, spread = 1)[, -(1:45)], y = cohort$y)
  }
  expect_message(adapted <- adapt_model(fit, measure(c(25, 15))$x), "lacks 45")
  later <- measure(c(50, 50))
  expect_no_warning(predict(adapted, later$x), class = "sturdybayes_absent_features")
  expect_lt(error_rate(adapted, later), 0.03)
})

test_both("panels and narrow tables adapt too", {
  error <- over_seeds(5, function() {
    laboratory <- new_laboratories(effect = 2)
    fit <- do.call(fitter, c(laboratory()(c(30, 30)), features = 10))
    other <- laboratory(1.5)
    read <- fit$feature_map$read
    later <- other(c(50, 50))
    later$x <- later$x[, read]
    error_rate(adapt_model(fit, other(c(20, 10))$x[, read]), later)
  })
  expect_lt(error, 0.05)
  moved <- transform(iris, Petal.Length = Petal.Length + 2, Sepal.Width = Sepal.Width - 1)
  adapted <- adapt_model(fitter(Species ~ ., iris), moved)
  expect_gt(mean(predict(adapted, moved) == iris$Species), 0.9)
})

test_both("an adapted model is an ordinary one, and shows what it learnt", {
  set.seed(1)
  laboratory <- new_laboratories()
  x <- laboratory(1, 2)(c(30, 10))$x
  adapted <- adapt_model(do.call(fitter, laboratory()(c(30, 30))), x)
  expect_true(all(rapply(unclass(adapted), is.atomic, how = "unlist")))
  expect_equal(scores(adapted, x[7, ]), scores(adapted, x)[7, , drop = FALSE])
  parts <- contributions(adapted, x)
  expect_equal(colSums(parts[1, , ]) + attr(parts, "offset"), scores(adapted, x)[1, ])
  expect_lt(mean(outliers(adapted, x)$cells), 0.01)
  expect_equal(
    adapted$adaptation[c("shift", "scale")], list(shift = 1, scale = 2), tolerance = 0.25
  )
  expect_output(print(adapted), "Adapted: +to 40 samples.*Mix: +control 7.% \\(")
  expect_equal(max.col(probs(adapt_model(adapted, x), x)), rep(1:2, c(30, 10)))
  skip_if_not_installed("ggplot2")
  expect_equal(ggplot2::layer_data(plot(adapted), 2)$y, adapted$adaptation$mix$share)
})

test_that("what cannot be adapted is refused", {
  data <- tiny_study()
  expect_error(adapt_model(beta_nbc(data$x, data$y), data$x[1, ]), "2 non-identical samples")
  expect_error(adapt_model(beta_nbc(data$x, data$y, tune = FALSE), data$x), "Refit")
  saved <- readRDS(test_path("fixtures", "format-1.rds"))
  expect_error(adapt_model(saved$models[[1]]$fit, saved$newdata), "Refit")
})

test_both("a threshold keeps its operating point in another laboratory, adapted or not", {
  rates <- vapply(1:3, FUN.VALUE = numeric(4), function(seed) {
    set.seed(seed)
    laboratory <- new_laboratories(markers = 60)
    train <- laboratory()(c(15, 45))
    cv <- cross_validate(train$x, train$y, fitter)
    fit <- do.call(fitter, train)
    sensitive <- set_threshold(fit, "case", choose_threshold(cv, "case", sensitivity = 0.9))
    specific <- set_threshold(fit, "case", choose_threshold(cv, "case", specificity = 0.9))
    expect_gt(sensitive$cut_off$value, 0.9)
    cohort <- laboratory(1.5)(c(30, 30))
    compute_recall <- function(model, class) {
      mean(quietly(predict(model, cohort$x[cohort$y == class, ])) == class)
    }
    c(
      compute_recall(sensitive, "case"), compute_recall(adapt_model(sensitive, cohort$x), "case"),
      compute_recall(specific, "control"),
      compute_recall(adapt_model(specific, cohort$x), "control")
    )
  })
  expect_gt(min(rates), 0.75)
})

test_both("a skewed cohort keeps a marker that nearly all of its samples have", {
  set.seed(1)
  laboratory <- new_laboratories(markers = 3, effect = 8)
  fit <- quietly(do.call(fitter, laboratory()(c(30, 30))))
  other <- laboratory(1)
  cohort <- other(c(3, 27))
  later <- other(c(40, 40))
  for (labels in list(NULL, cohort$y)) {
    expect_lt(error_rate(adapt_model(fit, cohort$x, labels), later), error_rate(fit, later) + 0.05)
  }
})

test_both("a cohort of one class, and correct labels of one class, do no harm", {
  changes <- vapply(1:4, FUN.VALUE = numeric(2), function(seed) {
    set.seed(seed)
    y <- gl(3, 25)
    means <- matrix(rnorm(3 * 400, sd = 0.35), 3) + rep(rnorm(400, 8, 1.5), each = 3)
    draw <- function() `colnames<-`(means[y, ] + rnorm(75 * 400), paste0("g", 1:400))
    fit <- fitter(draw(), y)
    cohort <- list(x = t(t(draw()) + rnorm(400, sd = 1.5)), y = y)
    labels <- replace(y, -(1:3), NA)
    c(
      error_rate(adapt_model(fit, cohort$x[y == 1, ]), cohort) - error_rate(fit, cohort),
      error_rate(adapt_model(fit, cohort$x, labels), cohort) -
        error_rate(adapt_model(fit, cohort$x), cohort)
    )
  })
  expect_lt(max(rowMeans(changes)), 0.01)
})

test_both("adapting adds to the model, and replaces an earlier adaptation", {
  set.seed(1)
  laboratory <- new_laboratories()
  fit <- do.call(fitter, laboratory()(c(12, 48)))
  x <- laboratory(1)(c(30, 10))$x
  adapted <- adapt_model(fit, x)
  expect_identical(replace(adapted, "adaptation", list(NULL)), fit)
  expect_identical(adapt_model(adapted, x), adapted)
  earlier <- adapt_model(fit, 2^laboratory(2)(c(5, 20))$x, use_mix = TRUE)
  expect_identical(adapt_model(earlier, x), adapted)
})

test_both("a supplied prior counts after adapting, and the training proportions do not", {
  set.seed(1)
  laboratory <- new_laboratories()
  train <- laboratory()(c(12, 48))
  x <- laboratory(1)(c(20, 20))$x
  adapted <- adapt_model(do.call(fitter, train), x)
  expect_equal(probs(adapted, x), probs(adapted, x, prior = c(0.5, 0.5)))
  supplied <- adapt_model(do.call(fitter, c(train, list(prior = c(0.2, 0.8)))), x)
  expect_equal(probs(supplied, x), probs(adapted, x, prior = c(0.2, 0.8)))
})

test_that("the linear rule of an adapted model gives its scores", {
  set.seed(1)
  laboratory <- new_laboratories()
  x <- laboratory(1, 2)(c(20, 20))$x
  adapted <- adapt_model(do.call(beta_nbc, c(laboratory()(c(30, 30)), features = 10)), x)
  rule <- linear_rule(adapted)
  x <- x[, rownames(rule$weights)]
  is_clean <- rowSums(outliers(adapted, x)$cells) == 0
  expect_gt(sum(is_clean), 30)
  differences <- t(t(x %*% rule$weights) + rule$intercept) - scores(adapted, x)
  expect_lt(median(abs(differences[is_clean, ])), 1e-9)
})

test_that("the intercepts' loss has the gradient that finite differences give", {
  set.seed(1)
  scores <- matrix(rnorm(60), 20)
  labels <- factor(c(1, 1, 3, rep(NA, 17)), 1:3)
  losses <- list(
    function(intercepts) compute_information_loss(add_intercepts(scores, intercepts)),
    function(intercepts) compute_label_loss(add_intercepts(scores, intercepts), labels, 0.8, 3),
    function(intercepts) compute_prior_loss(intercepts, 0.3)
  )
  start <- rnorm(3)
  for (loss in losses) {
    slopes <- apply(diag(1e-6, 3), 1, \(step) loss(start + step)$value - loss(start - step)$value)
    expect_equal(loss(start)$gradient, slopes / 2e-6, tolerance = 1e-6)
  }
})
