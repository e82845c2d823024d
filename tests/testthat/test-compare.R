nearest_mean <- function(x, y) {
  means <- rowsum(x, y) / tabulate(y)
  function(newdata) {
    scores <- newdata %*% t(means) - rep(rowSums(means^2) / 2, each = nrow(newdata))
    softmax(scores)[, rev(levels(y)), drop = FALSE]
  }
}

test_that("a rival runs on an earlier result's folds, or on given ones", {
  set.seed(1)
  data <- wide_study(shift = 1)
  ours <- cross_validate(data$x, data$y, repeats = 2)
  rival <- cross_validate(data$x, data$y, nearest_mean, folds = ours)
  expect_identical(rival$predictions[1:4], ours$predictions[1:4])
  first <- rival$predictions[1:60, ]
  test <- first$fold == 2
  expected <- nearest_mean(data$x[!test, ], data$y[!test])(data$x[test, ])
  expect_equal(first$prob_class1[test], unname(expected[, "class1"]))
  given <- cross_validate(data$x, data$y, nearest_mean, folds = letters[first$fold])
  expect_equal(given$predictions, first)
  comparison <- compare_cv(ours = ours, rival = rival, same = ours)
  expect_equal(comparison, compare_cv(list(ours = ours, rival = rival, same = ours)))
  gap <- mean(rival$metrics$accuracy - ours$metrics$accuracy)
  expect_equal(comparison$difference, c(0, gap, 0))
  expect_true(comparison$lower[2] < gap && gap < comparison$upper[2])
  expect_error(compare_cv(ours, given), "\"given\".*folds")
  expect_error(cross_validate(data$x[-1, ], data$y[-1], folds = ours), "`folds`")
  expect_error(cross_validate(data$x, data$y, folds = rep(1:2, 30), groups = gl(30, 2)), "part")
  expect_error(cross_validate(data$x, data$y, \(x, y) \(newdata) newdata[, 1:2]), "sum to 1")
  expect_error(cross_validate(data$x, data$y, \(x, y) 1), "function of")
  expect_error(top_features(rival), "ranks no features")
})

test_that("the interval of a difference covers that on fresh samples", {
  first_half <- function(x, y) {
    rule <- nearest_mean(x[, 1:10], y)
    function(newdata) rule(newdata[, 1:10, drop = FALSE])
  }
  covered <- over_seeds(40, function() {
    data <- wide_study(c(25, 25), 20, 20, 0.4)
    fresh <- wide_study(c(1000, 1000), 20, 20, 0.4)
    accuracy <- function(fitter) {
      class_metrics(fresh$y, prob = fitter(data$x, data$y)(fresh$x))$accuracy
    }
    cv <- cross_validate(data$x, data$y, nearest_mean)
    half <- compare_cv(cv, half = cross_validate(data$x, data$y, first_half, folds = cv))[2, ]
    truth <- accuracy(first_half) - accuracy(nearest_mean)
    half$lower < truth && truth < half$upper
  })
  expect_gte(covered, 0.9)
})

test_that("top_features() gives the share of outer folds that chose each feature", {
  set.seed(1)
  data <- wide_study(markers = 5, shift = 1.5)
  cv <- cross_validate(data$x, data$y, features = 8)
  chosen <- lapply(1:5, function(fold) {
    rest <- cv$predictions$fold != fold
    top_features(beta_nbc(data$x[rest, ], data$y[rest], features = 8), 8)$feature
  })
  top <- top_features(cv, 8)
  expect_equal(top$stability, as.vector(table(unlist(chosen))[top$feature]) / 5)
  expect_setequal(top$feature[1:5], colnames(data$x)[1:5])
})

test_that("the p-value is small for a signal, and even on noise", {
  p_value <- function(data, ...) {
    cross_validate(data$x, data$y, nearest_mean, folds = 3, permutations = 19, ...)$p_value
  }
  set.seed(1)
  signal <- wide_study(c(15, 15), 20, 10, 1.5)
  expect_equal(p_value(signal), 0.05)
  expect_output(print(cross_validate(signal$x, signal$y, permutations = 3)), "0.25, from 3")
  on_noise <- over_seeds(30, function() p_value(wide_study(c(10, 10), 20, 0)))
  expect_lt(abs(on_noise - 0.55), 0.15)
})

test_that("labels are shuffled as the design allows", {
  set.seed(1)
  y <- factor(c(1, 1, 1, 2, 2, 1, 2, 1, 2, 2))
  groups <- c(1, 1, 1, 2, 2, 3, 3, 4, 5, 6)
  batch <- rep(1:2, c(7, 3))
  shuffled <- replicate(200, as.integer(y)[shuffled_rows(y, groups, batch)])
  expect_true(all(shuffled[1, ] == shuffled[3, ] & shuffled[1, ] != shuffled[4, ]))
  expect_true(all(shuffled[6, ] != shuffled[7, ] & colSums(shuffled[8:10, ]) == 5))
  expect_equal(ncol(unique(shuffled, MARGIN = 2)), 12)
})
