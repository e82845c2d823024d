test_that("shifted test functions are solved", {
  functions <- list(
    sphere = function(p) sum(p^2),
    rosenbrock = function(p) 100 * (p[2] + 1 - (p[1] + 1)^2)^2 + p[1]^2,
    rastrigin = function(p) sum(p^2 - 10 * cos(2 * pi * p) + 10),
    ackley = function(p) 20 + exp(1) - 20 * exp(-0.2 * sqrt(mean(p^2))) - exp(mean(cos(2 * pi * p)))
  )
  set.seed(1)
  for (fn in functions) {
    optimum <- c(103.2, -1.7)
    result <- hho(function(p) fn(p - optimum), c(95, -5), c(105, 5))
    expect_equal(result$par, optimum, tolerance = 1e-5)
    expect_identical(result$convergence, 0L)
  }
  expect_lt(hho(function(p) sum((p - 1:10)^2), rep(-20, 10), 20)$value, 1e-6)
})

test_that("the result describes the search, which stays in the box", {
  seen <- NULL
  fn <- function(p, target) {
    seen <<- rbind(seen, p)
    if (p[["b"]] > 0.9) NA else sum((p - target)^2)
  }
  set.seed(1)
  result <- hho(fn, c(a = 0, b = 0), 1, hawks = 8, iterations = 30, target = c(2, 0.5))
  expect_equal(result$par, c(a = 1, b = 0.5), tolerance = 1e-3)
  expect_equal(result$counts[["function"]], nrow(seen))
  expect_true(all(seen >= 0 & seen <= 1))
  expect_length(result$trace, 30)
  expect_true(all(diff(result$trace) <= 0))
  expect_lt(length(hho(function(p) p^2, -1, 2, tolerance = 0.01)$trace), 100)
})

test_that("the seed governs the search", {
  search <- function(seed) withr::with_seed(seed, hho(function(p) sum(p^2), c(-1, -1), 2, 5, 5))
  expect_identical(search(1), search(1))
  expect_false(identical(search(1), search(2)))
})

test_that("bad functions and boxes are refused", {
  expect_error(hho(function(p) stop("mine"), 0, 1), "mine")
  expect_error(hho(function(p) 1:2, 0, 1), "one number")
  expect_error(hho(function(p) NaN, 0, 1), "no finite value")
  expect_error(hho(sum, 1, 0), "in order")
  expect_error(hho(sum, 0, Inf), "finite")
})
