# `shape(x, y)` turns standard normal cells into the case.
draw_case <- function(n, features, shape) {
  data <- simulate_expression(n, features, informative = 0)
  list(x = shape(data$x, as.integer(data$y)), y = data$y)
}

case_error <- function(fitter, n, features, shape, test_shape = shape, seeds = 3) {
  over_seeds(seeds, function() {
    train <- draw_case(n, features, shape)
    error_rate(quietly(fitter(train$x, train$y)), draw_case(3 * n, features, test_shape))
  })
}

raise <- function(x, rows, genes, by) {
  x[rows, genes] <- x[rows, genes] + by
  x
}

markers <- function(count, shift) function(x, y) raise(x, y == 2, seq_len(count), shift)

class_markers <- function(x, y, count) {
  for (k in unique(y)) {
    x <- raise(x, y == k, count * k - seq_len(count) + 1, 3)
  }
  x
}

# Laboratories that measure the same genes. Each shifts every gene in its own way.
new_laboratories <- function(features = 600, markers = 30, effect = 1.5, signs = c(1, -1)) {
  baseline <- rnorm(features, 8, 1.5)
  effects <- c(rep_len(effect * signs, markers), numeric(features - markers))
  function(shift = 0, scale = 1) {
    centres <- baseline + rnorm(features, sd = shift)
    function(n) {
      y <- factor(rep(c("control", "case"), n), c("control", "case"))
      x <- scale * t(centres + outer(effects, y == "case") + rnorm(features * sum(n)))
      list(x = `colnames<-`(x, paste0("g", seq_len(features))), y = y)
    }
  }
}
