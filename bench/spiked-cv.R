# Error in per cent of repeated 5-fold cross-validation, on clean test cells and on spiked ones.
spiked_errors <- function(fitter, data, repeats) {
  set.seed(1)
  spread <- apply(data$x, 2, stats::sd)
  wrong <- c(Clean = 0, Spiked = 0)
  for (repetition in seq_len(repeats)) {
    for (test in split(seq_along(data$y), stratified_folds(data$y))) {
      fit <- silently(fitter(data$x[-test, ], data$y[-test]))
      versions <- list(data$x[test, ], contaminate(data$x[test, ], spread = spread))
      wrong <- wrong +
        vapply(
          versions,
          function(x) length(test) - sum(silently(predict(fit, x)) == data$y[test], na.rm = TRUE),
          1
        )
    }
  }
  100 * wrong / repeats / length(data$y)
}
