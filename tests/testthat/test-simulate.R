test_that("the designs have their stated means and covariance", {
  set.seed(1)
  covariance <- matrix(c(3, 1.2, 1.2, 3), 2)
  data <- simulate_expression(rep(5000, 3), 2, shift = 2, informative = 1, covariance = covariance)
  expect_equal(
    rowsum(data$x, data$y) / 5000,
    cbind(c(0, 2, 4), 0),
    tolerance = 0.05,
    ignore_attr = TRUE
  )
  expect_equal(cov(data$x[1:5000, ]), covariance, tolerance = 0.05, ignore_attr = TRUE)
  blocks <- simulate_expression(c(A = 1, B = 1), 4, 5, design = "blocks", covariance = 0)
  expect_equal(blocks$x, rbind(c(5, 5, -5, -5), c(-5, -5, 5, 5)), ignore_attr = TRUE)
  expect_error(simulate_expression(covariance = diag(3)), "10 rows")
})

test_that("the noise follows its distribution", {
  laws <- list(
    gaussian = pnorm,
    t = function(q) pt(q, 5),
    cauchy = pcauchy,
    gamma = function(q) pgamma(q, 5),
    chisq = function(q) pchisq(q, 5),
    laplace = function(q) 0.5 + sign(q) * pexp(abs(q), sqrt(2)) / 2
  )
  set.seed(1)
  for (name in names(laws)) {
    expect_gt(
      ks.test(simulate_expression(2000, 1, distribution = name)$x, laws[[name]])$p.value,
      0.001
    )
  }
})

test_that("contamination moves the marked cells by the stated amount", {
  set.seed(1)
  damaged <- contaminate(iris, 0.5, c(5, 6), samples = 0.2, direction = "down")
  hit <- attr(damaged, "contaminated")
  moves <- t(t(iris[1:4] - damaged[1:4]) / sapply(iris[1:4], sd))
  expect_equal(as.vector(table(rowSums(hit))), c(120, 30))
  expect_true(all(moves[hit] >= 5 & moves[hit] <= 6) && all(moves[!hit] == 0))
  expect_identical(damaged$Species, iris$Species)
  expect_equal(sum(contaminate(numeric(10), 1, samples = 0.3, values = function(n) rep(1, n))), 3)
})
