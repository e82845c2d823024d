test_both("a fit is the same for any seed, thread count and vector path", {
  set.seed(1)
  data <- wide_study(c(25, 20, 15), 1003)
  x <- contaminate(data$x)
  before <- list(.Random.seed, x + 0)
  fit <- fitter(x, data$y, threads = 1)
  expected <- scores(fit, x, threads = 1)
  expect_identical(list(.Random.seed, x), before)
  set.seed(2)
  expect_identical(fitter(x, data$y, threads = 2), fit)
  expect_identical(scores(fit, x, threads = 2), expected)
  for (lanes in c(2, 4)) {
    expect_equal(with_lanes(lanes, scores(fitter(x, data$y), x)), expected, tolerance = 1e-6)
  }
})

test_both("scores survive reordering, renamed classes and a change of units", {
  for (seed in 1:8) {
    set.seed(seed)
    data <- wide_study(sample(8:25, sample(2:3, 1)), c(6, 260)[1 + seed %% 2], 5)
    x <- contaminate(round(data$x, if (seed > 4) 1 else 9), 0.05)
    options <- list(transform = "none", tune = !seed %in% 3:4)
    fitted <- function(x, y) scores(quietly(do.call(fitter, c(list(x, y), options))), x)
    expected <- fitted(x, data$y)
    rows <- sample(nrow(x))
    expect_equal(fitted(x[rows, sample(ncol(x))], data$y[rows]), expected[rows, ], tolerance = 1e-6)
    renamed <- factor(data$y, rev(levels(data$y)), letters[seq_len(nlevels(data$y))])
    expect_equal(
      fitted(x, renamed)[, rev(levels(renamed))],
      expected,
      tolerance = 1e-6,
      ignore_attr = TRUE
    )
    expect_equal(fitted(x * 10^runif(1, -100, 100), data$y), expected, tolerance = 1e-6)
    expect_equal(fitted(x + 1000, data$y), expected, tolerance = 1e-6)
  }
  counts <- count_study()
  logged <- function(x) scores(fitter(x, counts$y, transform = "log2"), x)
  expect_equal(logged(counts$x / 37), logged(counts$x), tolerance = 1e-6)
})

test_both("probabilities are finite and sum to 1 on awkward data", {
  for (seed in 1:40) {
    set.seed(seed)
    y <- factor(rep(1:4, sample(3:12, 4, TRUE)))
    y <- droplevels(y[as.integer(y) <= sample(2:4, 1)])
    features <- sample(c(2:9, 60, 210), 1)
    x <- matrix(round(rnorm(length(y) * features), sample(0:3, 1)), length(y)) + as.integer(y)
    x <- x * rep(10^(sample(-300:300, features, TRUE) * (seed %% 3 == 0)), each = length(y))
    x[, 1] <- x[1, 1]
    odd <- sample(length(x), length(x) %/% 10)
    x[odd] <- sample(c(NA, NaN, Inf, -Inf, 0, 1e300, -1e300, 1e-300), length(odd), TRUE)
    prob <- probs(quietly(fitter(x, y, tune = seed %% 4 > 0)), x)
    called <- !is.na(prob[, 1])
    expect_gt(mean(called), 0.5)
    expect_equal(rowSums(prob[called, ]), rep(1, sum(called)))
  }
})

test_both("a constant added to an array changes nothing", {
  data <- example_leukaemia()
  fit <- fitter(data$x, data$y)
  set.seed(1)
  expect_equal(scores(fit, data$x + rnorm(79, 0.5)), scores(fit, data$x), tolerance = 1e-8)
})
