test_both("counts are logged and scaled, in training and for one new sample", {
  set.seed(1)
  train <- count_study()
  messages <- capture_messages(fit <- fitter(train$x, train$y))
  expect_length(messages, 1)
  expect_match(messages, "counts")
  test <- count_study(depth = rep(c(0.2, 8), 20))
  expect_equal(error_rate(fit, test), 0)
  expect_equal(
    scores(fit, 5 * test$x[1, ]),
    scores(fit, test$x)[1, , drop = FALSE],
    ignore_attr = TRUE
  )
})

test_that("raw intensities are recognised, and other tables left alone", {
  data <- example_leukaemia()
  logs <- function(x, y = data$y) quietly(beta_nbc(x, y, tune = FALSE))$normaliser$log
  set.seed(1)
  expect_true(logs(2^data$x))
  expect_false(logs(data$x))
  expect_false(logs(contaminate(data$x, 0.3, values = function(n) rep(1e4, n))))
  expect_false(logs(data$x + 1e8))
  expect_false(logs(1000 * scale(data$x)))
  expect_false(logs((data$x > 7) + 0))
  expect_false(logs(100 * iris[1:4], iris$Species))
  expect_error(beta_nbc(scale(data$x), data$y, transform = "log2"), "negative")
})

test_that("the log is exact on every vector path", {
  cells <- matrix(c(10^seq(-300, 300, length.out = 98), 0, NA, Inf), 1)
  for (lanes in c(2, 4, 8)) {
    logged <- with_lanes(
      lanes,
      cpp_read_cells(new_source(cells, TRUE), new_normaliser(TRUE), 1)
    )
    expect_equal(drop(logged), c(log2(cells[1:98] / 2), NA, NA, NA), tolerance = 1e-14)
  }
})
