test_that("the criteria match the equations in one to four dimensions, on every vector path", {
  set.seed(1)
  for (d in 1:4) {
    x <- matrix(rt(61 * d, 3), 61)
    h <- runif(d, 0.1, 1)
    slow <- reference_criteria(x, h)
    for (lanes in c(2, 4, 8)) {
      fast <- with_lanes(lanes, sapply(names(slow), function(name) ccv(x, h, name)))
      expect_equal(fast, slow, tolerance = 1e-11)
    }
  }
})

test_that("the bandwidth is at the minimum of the exact criterion", {
  set.seed(1)
  samples <- list(
    rnorm(15),
    rnorm(300),
    rcauchy(200),
    rexp(200),
    rnorm(200, c(0, 100)),
    rnorm(200, 100 * 1:4)
  )
  for (x in samples) {
    h <- bw_ccv(x)
    least <- min(sapply(h * exp(seq(-2, 2, by = 0.01)), ccv, x = x))
    expect_lt(ccv(x, h) - least, 1e-5 * abs(least))
  }
  for (d in 2:3) {
    x <- matrix(rt(200 * d, 5), 200) %*% diag(10^(1:d))
    h <- bw_ccv(x)
    least <- optim(log(h), function(logs) ccv(x, exp(logs)))$value
    expect_lt(ccv(x, h) - least, 1e-4 * abs(least))
  }
})

test_that("binning and subsampling large samples cost almost nothing in the criterion", {
  set.seed(1)
  x <- rt(6000, 5)
  least <- optimize(function(h) ccv(x, h), c(0.05, 0.6))$objective
  expect_lt(ccv(x, bw_ccv(x)) - least, 1e-5 * abs(least))
  x <- matrix(rnorm(4500), ncol = 3)
  h <- bw_ccv(x)
  least <- optimize(function(factor) ccv(x, factor * h), c(0.5, 2))$objective
  expect_lt(ccv(x, h) - least, 0.01 * abs(least))
})

test_that("UCV and BCV bandwidths agree with those of stats", {
  set.seed(1)
  x <- rnorm(400, c(0, 4))
  expect_equal(bw_ccv(x, "ucv"), bw.ucv(x, nb = 1e5, tol = 1e-5), tolerance = 0.02)
  expect_equal(bw_ccv(x, "bcv"), bw.bcv(x), tolerance = 0.25)
})

test_that("the bandwidth follows the units, ignores seed and order, and survives ties", {
  set.seed(1)
  x <- rnorm(100)
  expect_equal(bw_ccv(1e-200 * x + 1e-198), 1e-200 * bw_ccv(x), tolerance = 1e-3)
  expect_identical(bw_ccv(rev(x)), bw_ccv(x))
  expect_gt(bw_ccv(rpois(500, 3)), 0.5)
  expect_gt(bw_ccv(c(numeric(17), 1:3)), 0.1)
  expect_gt(bw_ccv(rep(5, 10)), 0)
  expect_s3_class(density(x, bw = bw_ccv(x)), "density")
})

test_that("bad samples and bandwidths are refused", {
  expect_error(ccv(c(1, NA, 3), 1), "1 missing")
  expect_error(ccv(1:5, 0), "positive")
  expect_error(ccv(iris, 1), "Species")
  expect_error(bw_ccv(1), "two points")
  expect_error(ccv(numeric(100001), 1), "limit of 100,000")
  expect_error(bw_ccv(matrix(0, 5, 21)), "limit of 20")
})
