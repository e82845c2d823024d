skip_if_not_installed("ggplot2")

# The data of each layer, after drawing the whole plot.
drawn <- function(plot) {
  withr::local_pdf(NULL)
  expect_silent(print(plot))
  ggplot2::ggplot_build(plot)$data
}

test_both("model plots show what the model holds, with any names", {
  set.seed(1)
  classes <- paste(strrep("a very long `name` + ", 3), 1:8)
  data <- simulate_expression(setNames(rep(10, 8), classes), 12)
  colnames(data$x)[1] <- "HLA-A {x} %s"
  x <- replace(data$x, 1, 100)
  fit <- fitter(x, data$y)
  expect_equal(drawn(plot(fit))[[2]]$y, summary(fit)$candidates$loss)
  layers <- drawn(plot_feature(fit, x, data$y, colnames(x)[1]))
  expect_length(unique(layers[[1]]$colour), 8)
  expect_equal(layers[[3]]$x, 100)
  bars <- drawn(plot_contributions(fit, x, "s5", n = 12))[[1]]
  expect_equal(
    sum(bars$xmin + bars$xmax),
    -diff((scores(fit, x)[5, ] - attr(contributions(fit, x), "offset"))[order(-scores(fit, x)[5, ])[
      1:2
    ]]),
    ignore_attr = TRUE
  )
  found <- outliers(fit, x)
  expect_equal(sum(drawn(plot(found))[[1]]$fill != "#FFFFFF"), sum(found$cells))
  expect_equal(drawn(plot(found, "samples"))[[1]]$x, found$samples$outlying_share)
})

test_that("validation plots show the cross-validation's numbers", {
  set.seed(1)
  cv <- cross_validate(iris, "Species")
  expect_equal(sum(drawn(plot(cv, "confusion"))[[2]]$label), 150)
  expect_length(unique(drawn(plot(cv))[[2]]$colour), 3)
  expect_length(unique(drawn(plot(cv, positive = "setosa"))[[2]]$colour), 1)
  calibration <- drawn(plot(cv, "calibration"))[[2]]
  expect_true(all(calibration$ymin <= calibration$y & calibration$y <= calibration$ymax))
})

test_that("density plots show the estimate and the search", {
  fit <- orkde(faithful$eruptions)
  curve <- drawn(plot(fit))[[2]]
  expect_equal(curve$y, predict(fit, curve$x))
  expect_gt(nrow(drawn(plot(orkde(faithful)))[[2]]), 100)
  expect_equal(10^drawn(plot_ccv(faithful$eruptions))[[1]]$xintercept, bw_ccv(faithful$eruptions))
  expect_equal(drawn(plot_hho(fit))[[1]]$y, fit$trace)
  expect_error(plot(orkde(iris[1:3])), "two dimensions")
})

test_that("a feature's curves are the densities that the model scores by", {
  set.seed(1)
  y <- gl(2, 60)
  x <- cbind(g = rnorm(120, c(-2, 2) * (y == 2)))
  for (options in list(list(tune = FALSE), list(method = "published"), list(joint = TRUE))) {
    fit <- do.call(orkde_nb, c(list(x, y), options))
    at <- seq(-1.5, 1.5, by = 0.25)
    densities <- rule_densities(fit$rule, fit, 1, at)
    expect_equal(
      proportions(densities, 1), probs(fit, cbind(g = at)), tolerance = 0.03, ignore_attr = TRUE
    )
    curves <- drawn(plot_feature(fit, x, y))[[1]]
    wide <- curves[curves$group == 2, ]
    expect_equal(sum(wide$y) * diff(wide$x[1:2]), 1, tolerance = 0.15)
  }
})

test_that("a class has one colour in every plot, and every flagged sample is named", {
  set.seed(1)
  data <- wide_study(c(40, 40), shift = 3)
  fit <- beta_nbc(data$x, data$y)
  x <- rbind(data$x[1:2, ] + 20 * (col(data$x[1:2, ]) < 100), data$x[-(1:2), ])
  found <- outliers(fit, x, y = as.character(data$y), batch = rep(1:2, 40))
  second <- safe_colours[[2]]
  expect_equal(drawn(plot(found, "map"))[[1]]$colour == second, data$y == "class2")
  cv <- cross_validate(data$x, data$y, positive = "class2")
  expect_equal(drawn(plot(cv))[[2]]$colour[1], second)
  expect_equal(drawn(plot_contributions(fit, x, 80))[[1]]$fill[1], second)
  expect_equal(drawn(plot_feature(fit, x[41:80, ], data$y[41:80]))[[2]]$colour[1], second)
  layers <- drawn(plot_signature(fit, x[41:80, ], n = 5))
  expect_equal(c(nrow(layers[[1]]), unique(layers[[2]]$colour)), c(200, second))
  plot <- plot(found, "typicality")
  expect_equal(10^tail(drawn(plot), 1)[[1]]$xintercept, 0.015)
  expect_true(all(rownames(x)[1:2] %in% ggplot2::layer_scales(plot)$y$get_labels()))
  expect_null(plot_feature(fit, x[41:45, ], data$y[41:45])$labels$caption)
})

test_that("a comparison is drawn as a curve if its names are sizes", {
  set.seed(1)
  cv <- cross_validate(iris, "Species", features = 4)
  one <- cross_validate(iris, "Species", features = 1, folds = cv)
  comparison <- compare_cv(`4` = cv, `1` = one)
  points <- drawn(plot(comparison))[[3]]
  expect_equal(10^points$x, c(4, 1))
  expect_equal(points$ymin, comparison$accuracy[1] + comparison$lower)
  expect_equal(drawn(plot(compare_cv(cv, one)))[[2]]$y, comparison$accuracy)
})
