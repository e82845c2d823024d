# Saves models of the installed version's format, with their results, for the tests.
# Run it once for each release with a new format; the file of a released format is never made again.
library(sturdybayes)

set.seed(1)
draw <- function(n, features) {
  study <- simulate_expression(n, features, shift = 1.5, informative = min(features, 20))
  list(x = study$x + 8, y = study$y)
}
logs <- draw(c(8, 8, 8), 200)
raw <- list(x = 2^logs$x, y = logs$y)
table <- draw(c(15, 15), 3)
calls <- list(
  logs = logs,
  raw = raw,
  panel = c(raw, features = 5),
  untuned = c(table, tune = FALSE),
  published = c(table, method = "published")
)
describe <- function(fit, x) {
  newdata <- contaminate(x[c(1, 2, nrow(x)), ], 0.05)
  list(
    fit = fit, newdata = newdata, prob = predict(fit, newdata, type = "prob"), coef = coef(fit),
    top_features = top_features(fit, 5), cells = outliers(fit, newdata)$cells
  )
}
fit_all <- function(fitter) lapply(calls, function(call) describe(do.call(fitter, call), call$x))
models <- c(
  beta_nbc = fit_all(beta_nbc),
  orkde_nb = fit_all(orkde_nb),
  joint = list(describe(orkde_nb(table$x, table$y, joint = TRUE), table$x))
)
file <- sprintf("tests/testthat/fixtures/format-%d.rds", models[[1]]$fit$format_version)
stopifnot(!file.exists(file))
saveRDS(list(models = models), file, compress = "xz")
