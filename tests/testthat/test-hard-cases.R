# Ordinary data on which a robust classifier goes wrong, since what is rare and real looks like an
# outlier.

test_both("mostly zero genes keep their other cells", {
  for (value in list(function(n) rpois(n, 5), function(n) rnorm(n, 5), function(n) 1)) {
    sparse <- function(x, y) {
      (runif(length(x)) < raise(0 * x + 0.1, y == 2, 1:30, 0.25)) * value(length(x))
    }
    expect_lt(case_error(fitter, c(100, 100), 300, sparse), 0.12)
  }
})

test_both("markers stronger than any in training still count", {
  expect_lt(case_error(fitter, c(30, 30), 500, markers(10, 3), markers(10, 9)), 0.02)
})

test_both("a subgroup with its own markers is neither damage nor mislabelled", {
  subgroup <- function(x, y) {
    rare <- tail(which(y == 2), 0.15 * sum(y == 2))
    raise(raise(x, setdiff(which(y == 2), rare), 1:20, 2), rare, 21:40, 8)
  }
  expect_lt(case_error(fitter, c(40, 40), 500, subgroup), 0.02)
  train <- draw_case(c(40, 40), 500, subgroup)
  expect_lte(nrow(suspect_labels(fitter(train$x, train$y))), 1)
})

test_both("many small classes survive spikes", {
  spiked <- function(x, y) contaminate(class_markers(x, y, 5), spread = 1)
  expect_lt(case_error(fitter, rep(6, 20), 500, spiked, seeds = 2), 0.2)
})

test_both("easy classes do not crowd out the markers of hard ones", {
  shared <- function(x, y) raise(class_markers(x, y, 3), y <= 3, 101:250, 4)
  own <- function(x, y) {
    Reduce(function(x, k) raise(x, y == k, 150 * k + 1:150, 4), 1:3, class_markers(x, y, 3))
  }
  expect_lt(case_error(fitter, rep(10, 10), 1000, shared, seeds = 2), 0.02)
  expect_lt(case_error(fitter, rep(10, 10), 1000, own, seeds = 2), 0.02)
})

test_both("markers in other units count as much", {
  small <- function(x, y) markers(4, 2)(x, y) / rep(c(1000, 1), c(4, ncol(x) - 4) * nrow(x))
  expect_lt(
    case_error(fitter, c(30, 30), 2000, small),
    case_error(fitter, c(30, 30), 2000, markers(4, 2)) + 0.02
  )
})

test_that("orkde_nb: a difference of spread is found", {
  spread <- function(x, y) x * raise(0 * x + 1, y == 2, 1:20, 2)
  expect_lt(case_error(orkde_nb, c(50, 50), 200, spread), 0.05)
})

test_both("a rare class is not taken for wrong labels", {
  dropped <- over_seeds(10, function() {
    train <- draw_case(c(450, 50), 10, markers(3, 0.8))
    sum(suspect_labels(fitter(train$x, train$y))$given == "class2")
  })
  expect_lte(dropped, 3)
})

test_both("a rare class is found under equal priors", {
  set.seed(1)
  train <- draw_case(c(36, 4), 500, markers(20, 2))
  fit <- fitter(train$x, train$y, prior = c(0.5, 0.5))
  expect_gt(mean(predict(fit, draw_case(c(1, 50), 500, markers(20, 2))$x[-1, ]) == "class2"), 0.8)
})

test_both("noise gives no confident calls, even with few or repeated samples", {
  confidence <- function(x, y) {
    apply(probs(quietly(fitter(x, y)), draw_case(c(50, 50), 500, markers(0, 0))$x), 1, max)
  }
  noise <- function(n) draw_case(c(n, n), 500, markers(0, 0))
  # Half of the confident calls on noise are wrong.
  expect_lt(over_seeds(20, function() mean(do.call(confidence, noise(5)) > 0.95) / 2), 0.01)
  expect_lt(over_seeds(5, function() mean(do.call(confidence, noise(30)))), 0.6)
  twice <- function(data) confidence(rbind(data$x, data$x) + rnorm(30000, sd = 0.2), rep(data$y, 2))
  expect_lt(over_seeds(5, function() mean(twice(noise(15)))), 0.6)
})

test_both("nearly a third of all cells may be spiked", {
  spiked <- function(x, y) contaminate(markers(20, 1.5)(x, y), 0.3, spread = 1)
  expect_lt(case_error(fitter, c(30, 30), 300, spiked), 0.1)
})

test_both("an offset that is the signal is kept", {
  expect_lt(case_error(fitter, c(30, 30), 300, markers(300, 1)), 0.02)
})

test_both("mostly zero intensities with one dominant gene are scaled by the others", {
  set.seed(1)
  draw <- function() {
    data <- count_study()
    data$x[data$x < 150] <- 0
    data$x[, 299] <- data$x[, 299] * 2^runif(40, 0, 12)
    data
  }
  train <- draw()
  expect_lt(error_rate(quietly(fitter(train$x, train$y)), draw()), 0.06)
})
