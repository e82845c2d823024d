format_1 <- function() {
  first <- readRDS(test_path("fixtures", "format-1.rds"))
  models <- lapply(first$models, function(model) {
    c(model, list(newdata = first$newdata, prob = softmax(model$scores)))
  })
  c(models, readRDS(test_path("fixtures", "format-1-kinds.rds"))$models)
}

test_that("models saved in format 1 give their saved results", {
  models <- format_1()
  expect_length(models, 30)
  for (name in names(models)) {
    saved <- models[[name]]
    expect_lt(max(abs(probs(saved$fit, saved$newdata) - saved$prob)), 0.02, label = name)
    found <- outliers(saved$fit, saved$newdata)
    if (is.null(saved$coef)) {
      expect_equal(found$samples$flagged, saved$samples$flagged, label = name)
      next
    }
    expect_equal(coef(saved$fit), saved$coef, label = name)
    expect_equal(top_features(saved$fit, 5), saved$top_features, label = name)
    expect_gt(mean(found$cells == saved$cells), 0.99, label = name)
  }
  for (saved in readRDS(test_path("fixtures", "format-1-kinds.rds"))$densities) {
    expect_equal(predict(saved$fit, saved$newdata), saved$density)
  }
})

test_that("a format-1 model has every field, and works with every function of its release", {
  skip_if_not_installed("ggplot2")
  skip_if_not_installed("generics")
  for (saved in format_1()) {
    fit <- saved$fit
    x <- saved$newdata
    expect_named(check_model(fit), names(beta_nbc(Species ~ ., iris)))
    expect_output(print(summary(fit)), "classifier")
    expect_equal(dim(repair_outliers(fit, x)), dim(x))
    expect_equal(generics::glance(fit)$nobs, sum(fit$counts))
    expect_equal(nrow(generics::tidy(fit)), length(coef(fit)$mean))
    expect_equal(nrow(quietly(generics::augment(fit, x))), nrow(x))
    expect_s3_class(plot_feature(fit, x, rep_len(fit$levels, nrow(x))), "ggplot")
    if (!isTRUE(fit$rule$joint)) {
      parts <- contributions(fit, x)
      expect_equal(colSums(parts[1, , ]) + attr(parts, "offset"), scores(fit, x)[1, ])
    }
    if (inherits(fit, "beta_nbc")) {
      expect_true(all(is.finite(unlist(linear_rule(fit)))))
    }
    if (fit$tuned) {
      expect_equal(nrow(suspect_labels(fit)), nrow(fit$inner$suspects))
      expect_s3_class(plot(fit), "ggplot")
    }
  }
})

test_that("models saved in format 2 give their saved results", {
  models <- readRDS(test_path("fixtures", "format-2.rds"))$models
  expect_length(models, 11)
  for (saved in models) {
    expect_equal(probs(saved$fit, saved$newdata), saved$prob, tolerance = 1e-6)
    expect_equal(coef(saved$fit), saved$coef)
    expect_equal(top_features(saved$fit, 5), saved$top_features)
    expect_equal(outliers(saved$fit, saved$newdata)$cells, saved$cells)
  }
})

test_both("a model is a plain list that holds only a few numbers for each sample", {
  set.seed(1)
  fits <- lapply(c(50, 500), function(n) {
    do.call(fitter, c(wide_study(c(n, n), shift = 3), features = "all"))
  })
  expect_true(all(rapply(unclass(fits[[1]]), is.atomic, how = "unlist")))
  # Each further sample adds its held-out scores, label and weight.
  expect_lt(diff(lengths(lapply(fits, serialize, NULL))) / 900, 5 * 8)
})

test_both("a model from a newer format is refused", {
  fit <- fitter(Species ~ ., iris)
  fit$format_version <- 4L
  expect_error(predict(fit, iris), "format version 4.*Update")
  expect_error(top_features(fit), "format version 4")
})

test_that("adapted, batch and panel models of format 2 give their probabilities", {
  models <- readRDS(test_path("fixtures", "format-2-cohorts.rds"))$models
  expect_length(models, 8)
  for (name in names(models)) {
    saved <- models[[name]]
    expect_lt(max(abs(probs(saved$fit, saved$newdata) - saved$prob)), 0.02, label = name)
    expect_named(check_model(saved$fit), names(beta_nbc(Species ~ ., iris)))
    expect_output(print(saved$fit), if (grepl("adapted", name)) "to 24 samples" else "Batches")
    cohort <- list(x = saved$shifted, y = saved$y)
    expect_lt(error_rate(saved$fit, cohort), 0.15, label = name)
    expect_lt(error_rate(adapt_model(saved$fit, cohort$x), cohort), 0.15, label = name)
  }
})
