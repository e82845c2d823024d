
# Genes differ in their spread, and some are clipped at a floor, as on real arrays.
uneven_genes <- function(shift) {
  function(x, y) {
    spread <- exp(qnorm((seq_len(ncol(x)) * 0.618) %% 1) / 2)
    pmax(t(t(markers(100, shift)(x, y)) * spread), -1)
  }
}

test_both("three or four samples a class are enough for a plain case, without certainty", {
  for (n in 3:4) {
    expect_lt(case_error(fitter, c(n, n), 3000, uneven_genes(3), seeds = 4), 0.05)
  }
  sureness <- over_seeds(4, function() {
    train <- draw_case(c(3, 3), 3000, uneven_genes(3))
    new <- draw_case(c(20, 20), 3000, uneven_genes(3))
    top <- apply(probs(quietly(fitter(train$x, train$y)), new$x), 1, max)
    expect_lt(max(top), 0.998)
    median(top)
  })
  expect_gt(sureness, 0.75)
})

test_both("triplicates that are much alike are their class, not one sample", {
  set.seed(1)
  lines <- matrix(rnorm(1000, 8), 2)
  draw <- function(n) {
    list(x = lines[rep(1:2, n), ] + rnorm(1000 * n, sd = 0.2), y = gl(2, 1, 2 * n))
  }
  for (n in c(3, 6)) {
    train <- draw(n)
    expect_equal(error_rate(fitter(train$x, train$y), draw(10)), 0)
  }
})

test_both("half of the cells of a small study may be missing", {
  holed <- function(x, y) replace(markers(20, 2)(x, y), runif(length(x)) < 0.5, NA)
  expect_lt(case_error(fitter, c(10, 10), 500, holed, markers(20, 2)), 0.1)
})

test_both("a small class keeps its odd member, and six samples give no certainty", {
  skip_if_not_installed("bladderbatch")
  skip_if_not_installed("Biobase")
  utils::data("bladderdata", package = "bladderbatch", envir = environment())
  arrays <- bladderEset[, bladderEset$cancer != "Biopsy"]
  y <- droplevels(arrays$cancer)
  set.seed(1)
  fold <- ave(seq_along(y), y, FUN = function(rows) sample(rep_len(1:4, length(rows))))
  for (k in 1:4) {
    fit <- quietly(fitter(arrays[, fold != k], y[fold != k]))
    expect_gt(min(fit$calibration$weight[y[fold != k] == "Normal"]), 0.5)
    suspects <- suspect_labels(fit)
    expect_lt(max(0, suspects$probability[suspects$given == "Normal"]), 0.9)
    expect_lt(max(probs(fit, arrays[, fold == k & y == "Normal"])[, "Cancer"]), 0.99)
  }
})

test_both("weighing the labels costs nothing when they are right, and saves a fit when not", {
  cost <- function(shift, wrong) {
    over_seeds(12, function() {
      train <- wide_study(c(25, 25), 300, 20, shift)
      new <- wide_study(c(150, 150), 300, 20, shift)
      y <- replace(train$y, wrong, rev(train$y)[wrong])
      error <- function(drop) error_rate(quietly(fitter(train$x, y, drop_suspects = drop)), new)
      error(TRUE) - error(FALSE)
    })
  }
  expect_lt(cost(1, NULL), 0.003)
  expect_lt(cost(1.2, c(1:4, 47:50)), -0.005)
})

test_both("far cells that a part of one class carries are evidence", {
  fusions <- function(x, y) {
    cells <- cbind(which(y == 2), sample(5, sum(y == 2), TRUE))
    replace(x, cells, x[cells] + 8)
  }
  expect_lt(case_error(fitter, c(100, 100), 500, fusions), 0.12)
  in_part <- function(x, y, genes, share, values) {
    hit <- y == 2 & col(x) <= genes & runif(length(x)) < share
    replace(x, hit, values(sum(hit)))
  }
  cycles <- function(x, y) in_part(x + 22 + col(x) %% 8, y, 10, 0.35, function(n) rep(40, n))
  expect_lt(case_error(fitter, c(40, 40), 96, cycles), 0.12)
  methylation <- function(x, y) {
    levels <- ifelse(col(x) <= 20, -5, c(-5, 5, 0, -4)[1 + col(x) %% 4])
    in_part(plogis((x + levels) / 2), y, 20, 0.2, function(n) runif(n, 0.6, 0.9))
  }
  expect_lt(case_error(fitter, c(50, 50), 1000, methylation), 0.17)
})

proteins <- function(x, y) {
  levels <- c(rep(22, 10), 22 + 2 * qnorm(ppoints(ncol(x) - 10)))
  x <- markers(10, -4)(x + levels[col(x)], y)
  replace(x, x < 20, NA)
}

test_both("under a detection limit a missing cell is low, but an absent feature is not", {
  expect_lt(case_error(fitter, c(30, 30), 300, proteins), 0.04)
  train <- draw_case(c(30, 30), 300, proteins)
  fit <- expect_silent(fitter(train$x, train$y))
  expect_match(fit$plan[["Missing"]], "detection limit.*class2.*g1")
  new <- draw_case(c(20, 1), 300, proteins)$x[1:20, ]
  margin <- function(x) mean(scores(fit, x) %*% c(1, -1))
  expect_gt(margin(new[, -(1:4)]), margin(replace(new, col(new) <= 4, NA)) + 1)
  expect_identical(is.na(quietly(repair_outliers(fit, new))), is.na(new))
  expect_true(is.na(quietly(predict(fit, new[1, ] * NA))))
})

test_both("without a limit, cells missing in one class are named and drop out", {
  set.seed(1)
  data <- draw_case(c(20, 20), 300, function(x, y) replace(x, y == 2 & col(x) <= 10, NA))
  said <- capture_messages(fit <- suppressWarnings(fitter(data$x, data$y)))
  expect_match(said, "class \"class2\": \"g1\".*\"g10\"")
  expect_null(fit$cell_model$censored)
  expect_match(summary(fit)$decisions$reason, "class2", all = FALSE)
  scattered <- replace(data$x[, -(1:10)], runif(40 * 290) < 0.2, NA)
  expect_length(capture_messages(suppressWarnings(fitter(scattered, data$y))), 0)
})

test_both("a strong hidden factor does not bury a thin signal", {
  mixed <- function(x, y) {
    effects <- c(rep(c(0.35, -0.35), 150), numeric(700))
    x + outer(y == 2, effects) + outer(rnorm(nrow(x)), 2 * cos(1:1000 / 150))
  }
  expect_lt(case_error(fitter, c(40, 40), 1000, mixed), 0.15)
})

test_both("the chance warning names too few samples, or no signal", {
  said <- function(n) {
    set.seed(2)
    data <- draw_case(c(n, n), 200, markers(0, 0))
    capture_warnings(fitter(data$x, data$y))
  }
  expect_match(said(4), "too few samples")
  expect_match(said(30), "no information")
})
