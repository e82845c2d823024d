test_that("the published weights and density match the slow version", {
  set.seed(1)
  for (d in 1:3) {
    x <- matrix(c(rnorm(70 * d), runif(10 * d, 5, 12)), ncol = d, byrow = TRUE)
    at <- matrix(rnorm(20 * d), ncol = d)
    for (loss in c("hampel", "huber", "none")) {
      fit <- orkde(x, "published", loss)
      slow <- reference_published_weights(x, fit$bandwidth, loss)
      expect_equal(weights(fit), slow, tolerance = 1e-6)
      expect_equal(
        predict(fit, at),
        drop(reference_kernel(x, fit$bandwidth, at) %*% slow),
        tolerance = 1e-6
      )
    }
  }
})

test_that("with no loss it is the plain estimate of stats::density()", {
  plain <- density(faithful$eruptions, "SJ", n = 4096)
  fit <- orkde(faithful$eruptions, loss = "none", bandwidth = "SJ")
  expect_equal(predict(fit, plain$x), plain$y, tolerance = 1e-3)
  expect_equal(orkde(faithful, adjust = 2, loss = "none")$bandwidth, 2 * bw_ccv(faithful))
})

test_that("scattered outliers are removed at little cost on clean data", {
  grid <- seq(-5, 20, by = 0.05)
  ratio <- function(outliers) {
    errors <- function(...) {
      over_seeds(10, function() {
        x <- c(rnorm(300, sd = 0.7), runif(outliers, 6, 17))
        sum((predict(orkde(x, ...), grid) - dnorm(grid, sd = 0.7))^2)
      })
    }
    errors() / errors(loss = "none", bandwidth = "SJ")
  }
  expect_lt(ratio(0), 1.15)
  expect_lt(ratio(41), 0.5)
  expect_lt(ratio(100), 0.3)
})

test_that("a real second mode survives", {
  kept <- over_seeds(5, function() sum(weights(orkde(c(rnorm(300), rnorm(100, 10, 2))))[-(1:300)]))
  expect_gt(kept, 0.2)
})

test_that("a binned sample gives the exact sum, tails included", {
  set.seed(1)
  x <- c(rnorm(20000), rnorm(3000, 500))
  fit <- orkde(x)
  expect_lt(nrow(fit$points), 2000)
  at <- c(seq(-3.5, 3.5, by = 0.5), 500)
  exact <- drop(reference_kernel(x, fit$bandwidth, at) %*% weights(fit))
  expect_lt(max(abs(predict(fit, at) / exact - 1)), 0.02)
  expect_equal(sum(weights(fit)), 1)
  expect_true(is.finite(predict(fit, 1e6, log = TRUE)))
})

test_that("new points are matched by name, and odd ones handled", {
  fit <- orkde(faithful)
  expect_equal(predict(fit, faithful[2:1]), predict(fit, faithful))
  expect_equal(predict(fit, rbind(c(NA, 70), c(Inf, 70))), c(NA, 0))
  expect_error(predict(fit, faithful[1]), "waiting")
  expect_output(print(fit), "272")
})
