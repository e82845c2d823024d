# Correlated genes, with spikes and missing cells.
factor_study <- function(samples, loadings) {
  x <- matrix(rnorm(samples * 3), samples) %*% loadings + rnorm(samples * ncol(loadings), 8)
  x <- contaminate(`colnames<-`(x, paste0("g", seq_len(ncol(x)))), 0.05, c(2, 10))
  replace(x[, ], sample(length(x), length(x) / 50), NA)
}

label_free_stages <- function(x, imputer = TRUE) {
  dataset <- as_dataset(x, gl(2, 1, nrow(x)), NULL, "columns", NULL, NULL)
  training <- new_training(dataset, list(stage = new_normaliser()), new_runner(1))
  training <- add_cell_model(training, NULL, 0.2)
  training$key <- training$replicates <- seq_len(nrow(x))
  if (imputer) add_imputer(training) else training
}

test_that("the cell model matches the slow version", {
  set.seed(1)
  for (genes in c(12, 90, 210)) {
    loadings <- matrix(rnorm(3 * genes, sd = 0.7), 3)
    x <- factor_study(25, loadings)
    new <- factor_study(20, loadings)
    stages <- label_free_stages(x, imputer = FALSE)
    found <- cpp_clean_cells(new_source(new, TRUE), NULL, stages, seq_len(genes), new_runner(1))
    range <- reference_range(x)
    z <- replace(reference_standard(new, range), found$weight == 0, 0)
    expect_equal(found$value, found$weight * z, ignore_attr = TRUE)
    expect_equal(found$weight, reference_weight(new, range), ignore_attr = TRUE)
    expect_gt(sum(found$weight > 0 & found$weight < 1), 0)
  }
})

test_that("the imputer matches the slow version", {
  set.seed(1)
  for (shape in list(c(20, 90), c(45, 210), c(60, 12), c(35, 2300))) {
    loadings <- matrix(rnorm(3 * shape[2], sd = 0.7), 3)
    x <- factor_study(shape[1], loadings)
    new <- factor_study(20, loadings)
    stages <- label_free_stages(x)
    found <- cpp_replacements(new_source(new, TRUE), stages, 1L, new_runner(1))$moved
    slow <- reference_imputer(x, new)
    at <- cbind(found$sample, found$gene)
    expect_equal(nrow(at), sum(slow$weight < 1 & !is.na(new)))
    expect_equal(found$weight, slow$weight[at], tolerance = 1e-6)
    expect_equal(found$replacement, slow$value[at], tolerance = 1e-6)
  }
})

test_that("a wide array's offset is removed, even if it lacks the leading genes", {
  set.seed(1)
  data <- wide_study(c(10, 10), 6000, 600)
  data$x <- t(t(data$x) + rnorm(6000, 8, 2))
  fit <- beta_nbc(data$x, data$y)
  leading <- fit$normaliser$reference[, "lead"] > 0
  expect_equal(sum(leading), 2000)
  for (x in list(data$x, data$x[, !leading])) {
    expect_equal(scores(fit, x + 1:20), scores(fit, x))
    expect_equal(error_rate(fit, list(x = x + 1:20, y = data$y)), 0)
  }
  expect_equal(scores(beta_nbc(data$x[20:1, 6000:1], rev(data$y)), data$x), scores(fit, data$x))
})

test_that("ranges from a part of a large study keep its rarest features, in any order", {
  set.seed(1)
  data <- wide_study(c(900, 600), 40, 5)
  x <- cbind(data$x, `colnames<-`(diag(1500)[, 1:10], paste0("rare", 1:10)))
  fit <- beta_nbc(x, data$y)
  expect_false(anyNA(fit$cell_model$range[, "precision"]))
  expect_lt(median(abs(apply(data$x, 2, sd) * fit$cell_model$range[1:40, "precision"] - 1)), 0.05)
  expect_equal(scores(beta_nbc(x[1500:1, ], rev(data$y)), x), scores(fit, x))
})

test_that("the calibration matches the slow version, with and without each sample", {
  set.seed(1)
  # With many samples, most slopes are never tried.
  y <- gl(2, 2000)
  scores <- matrix(rnorm(8000), 4000) + 3 * diag(2)[y, ]
  found <- calibrate(scores, y, new_runner(1), noise = 0.15, smoothing = 0.1)
  slow <- reference_calibration(scores, y, 0.15, 0.1)
  expect_equal(found$slope, slow[["slope"]], tolerance = 0.06)
  for (classes in c(2, 4)) {
    y <- factor(sample(classes, 60, TRUE))
    scores <- 3 * (matrix(rnorm(60 * classes), 60) + 1.5 * diag(classes)[y, ])
    found <- calibrate(scores, y, new_runner(1), noise = 0.15, smoothing = 0.1)
    slow <- reference_calibration(scores, y, 0.15, 0.1)
    expect_equal(found$slope, slow[["slope"]], tolerance = 0.06)
    expect_equal(found$loss, slow[["loss"]], tolerance = 0.01)
    without <- sapply(1:60, function(i) reference_calibration(scores, y, 0.15, 0.1, (1:60)[-i]))
    expect_equal(drop(found$own_slope), without["slope", ], tolerance = 0.06)
    expect_equal(drop(found$own_loss), without["loss", ], tolerance = 0.01)
  }
})

test_both("the model keeps held-out scores that give its accuracy, and are calibrated", {
  set.seed(1)
  data <- wide_study(c(150, 100), 60, 10, 0.6)
  inner <- fitter(data$x, data$y)$calibration
  prob <- softmax(add_prior(inner$scores, c(0.6, 0.4)))
  expect_identical(inner$label, data$y)
  expect_equal(mean(max.col(prob) == as.integer(data$y)), inner$accuracy)
  expect_lt(abs(mean(apply(prob, 1, max)) - inner$accuracy), 0.07)
})

test_that("beta = 0 gives the classical estimates, and every cell counts in full", {
  data <- tiny_study()
  x <- replace(data$x, 1, 30)
  for (tune in c(TRUE, FALSE)) {
    fit <- beta_nbc(x, data$y, beta = 0, tune = tune, drop_suspects = FALSE)
    expect_equal(coef(fit)$mean, t(rowsum(x, data$y) / 10))
    expect_false(any(outliers(fit, x)$cells))
    rule <- linear_rule(fit)
    expect_equal(scores(fit, x), x %*% rule$weights + rep(rule$intercept, each = 20))
  }
})

test_both("coef() solves the beta-divergence equations, without the labels that were set aside", {
  set.seed(1)
  data <- wide_study(c(40, 40), 30, 20, 2)
  x <- contaminate(data$x, 0.05, c(2, 6))
  fit <- fitter(x, replace(data$y, 1:4, "class2"))
  expect_true(all(fit$calibration$weight[1:4] < 0.5))
  own <- t(x[40 + which(fit$calibration$weight[41:80] >= 0.5), ])
  weights <- exp(-fit$beta / 2 * ((own - coef(fit)$mean[, 2]) / coef(fit)$sd[, 2])^2)
  expect_lt(max(abs(rowSums(weights * own) / rowSums(weights) - coef(fit)$mean[, 2])), 0.003)
})

test_both("a small class's own far cells are neither outlying nor repaired", {
  set.seed(1)
  draw <- function() draw_case(c(54, 6), 300, markers(20, 10))
  train <- draw()
  new <- draw()
  for (features in list("auto", paste0("g", 1:3))) {
    fit <- fitter(train$x, train$y, features = features)
    expect_equal(error_rate(fit, new), 0)
    expect_lt(mean(outliers(fit, new$x)$cells[55:60, 1:20]), 0.05)
    expect_true(all(outliers(fit, replace(new$x, 1, 40))$cells[1, 1]))
  }
})
