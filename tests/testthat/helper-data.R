fitters <- list(beta_nbc = beta_nbc, orkde_nb = orkde_nb)

# Runs a test once for each classifier, which its code sees as `fitter`.
test_both <- function(description, code) {
  code <- substitute(code)
  for (name in names(fitters)) {
    env <- list2env(list(fitter = fitters[[name]]), parent = parent.frame())
    eval(bquote(test_that(.(paste0(name, ": ", description)), .(code))), env)
  }
}

# Twenty samples, five genes, two of them markers.
tiny_study <- function() {
  set.seed(1)
  y <- gl(2, 10, labels = c("A", "B"))
  x <- matrix(rnorm(100, 8, 0.5), 20, dimnames = list(paste0("s", 1:20), paste0("g", 1:5)))
  x[y == "B", 1:2] <- x[y == "B", 1:2] + 2
  list(x = x, y = y)
}

wide_study <- function(n = c(30, 30), features = 300, markers = 20, shift = 1.5) {
  simulate_expression(n, features, shift, markers)
}

count_study <- function(n = c(20, 20), depth = 2^runif(sum(n), -1.5, 1.5)) {
  y <- factor(rep(c("A", "B"), n))
  means <- outer(depth, 2^seq(2, 11, length.out = 300))
  markers <- seq(10, 300, by = 10)
  means[y == "B", markers] <- 3 * means[y == "B", markers]
  x <- matrix(rnbinom(length(means), mu = means, size = 8), length(y))
  dimnames(x) <- list(paste0("s", seq_along(y)), paste0("g", 1:300))
  list(x = x, y = y)
}

quietly <- function(expr) {
  suppressMessages(suppressWarnings(expr, classes = "sturdybayes_warning"))
}

scores <- function(fit, x, ...) quietly(predict(fit, x, type = "score", ...))
probs <- function(fit, x, ...) quietly(predict(fit, x, type = "prob", ...))

error_rate <- function(fit, data) {
  calls <- quietly(predict(fit, data$x))
  mean(is.na(calls) | calls != data$y)
}

# The mean of `measure()` over a few seeds.
over_seeds <- function(seeds, measure) {
  mean(vapply(
    seq_len(seeds),
    function(seed) {
      set.seed(seed)
      measure()
    },
    1
  ))
}

with_lanes <- function(lanes, code) {
  on.exit(cpp_limit_lanes(8))
  cpp_limit_lanes(lanes)
  code
}
