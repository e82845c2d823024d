test_that("the published form multiplies each class's orkde() densities", {
  set.seed(1)
  data <- simulate_expression(c(30, 40), 3, distribution = "t")
  new <- rbind(data$x[1:5, ], c(40, 0, 0))
  for (bandwidth in list("ccv", "nrd0", 0.5)) {
    expected <- sapply(split(seq_along(data$y), data$y), function(rows) {
      log(length(rows) / 70) +
        rowSums(sapply(1:3, function(j) {
          predict(orkde(data$x[rows, j], "published", bandwidth = bandwidth), new[, j], log = TRUE)
        }))
    })
    fit <- orkde_nb(data$x, data$y, method = "published", bandwidth = bandwidth)
    expect_equal(scores(fit, new), expected, ignore_attr = TRUE)
  }
})

test_that("tabulated densities match the exact sums, tails included", {
  set.seed(1)
  y <- gl(2, 200)
  x <- cbind(g = runif(400) + runif(400) + 0.4 * as.integer(y))
  fit <- orkde_nb(x, y, tune = FALSE, loss = "none", bandwidth = 0.2)
  at <- seq(-0.2, 3.4, by = 0.1)
  exact <- sapply(split(x, y), function(own) rowMeans(reference_kernel(own, 0.2, at)))
  floor <- 0.1 / (128 * fit$rule$tables$lattice[2] / fit$cell_model$range[, "precision"])
  exact <- log(exact + (rowMeans(exact) - exact) / 201 + floor)
  kept <- feature_cells(fit, cbind(g = at), "g")$weight
  table <- scores(fit, cbind(g = at)) %*% c(-1, 1)
  expect_lt(max(abs(table - kept * exact %*% c(-1, 1))), 0.03)
})

test_that("each bandwidth is close to the minimum of its class's CCV", {
  set.seed(1)
  y <- gl(2, 400)
  x <- cbind(plain = runif(800) + runif(800), split = rnorm(800, c(-2, 2)), flat = runif(800))
  exact <- sapply(split(seq_along(y), y), function(rows) apply(x[rows, ], 2, bw_ccv))
  found <- coef(orkde_nb(x, y, tune = FALSE))$bandwidth
  expect_equal(found[1:2, ], exact[1:2, ], tolerance = 0.1)
})

test_that("reweighting silences a stray cell that lies inside another class", {
  set.seed(1)
  y <- gl(2, 60)
  x <- cbind(g = replace(rnorm(120, 10 * as.integer(y)), 1, 20))
  odds <- function(loss) diff(scores(orkde_nb(x, y, tune = FALSE, loss = loss), cbind(g = 20))[1, ])
  expect_gt(odds("hampel"), odds("none") + 0.3)
})

test_that("the screen sees a difference of shape alone", {
  set.seed(1)
  draw <- function() {
    data <- wide_study(c(60, 60), markers = 0)
    data$x[61:120, 1:10] <- rnorm(600, sample(c(-0.97, 0.97), 600, TRUE), 0.25)
    data
  }
  train <- draw()
  expect_lt(error_rate(orkde_nb(train$x, train$y), draw()), 0.15)
})

test_that("a joint density sees what no single feature shows", {
  set.seed(1)
  draw <- function() {
    y <- gl(2, 150)
    a <- rnorm(300)
    list(x = cbind(a, b = a * c(-1, 1)[y] + rnorm(300, sd = 0.2)), y = y)
  }
  train <- draw()
  for (method in c("adaptive", "published")) {
    fit <- orkde_nb(train$x, train$y, method = method, joint = TRUE)
    expect_lt(error_rate(fit, draw()), 0.2)
    expect_equal(dim(coef(fit)$bandwidth), c(2, 2))
    expect_equal(sum(probs(fit, c(a = 1, b = NA))), 1)
  }
  wide <- wide_study()
  expect_error(orkde_nb(wide$x, wide$y, joint = TRUE), "limit of 20")
  expect_lt(error_rate(orkde_nb(wide$x, wide$y, joint = TRUE, features = 4), wide), 0.1)
})
