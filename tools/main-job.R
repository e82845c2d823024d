# The main job, for a library that has only the hard dependencies.
library(sturdybayes)
leukaemia <- example_leukaemia()
test <- seq(1, 79, by = 4)
set.seed(1)
for (fitter in list(beta_nbc, orkde_nb)) {
  fit <- fitter(leukaemia$x[-test, ], leukaemia$y[-test])
  damaged <- contaminate(leukaemia$x[test, ])
  stopifnot(
    mean(predict(fit, damaged) == leukaemia$y[test]) >= 0.75,
    any(outliers(fit, damaged)$cells)
  )
}
complaint <- function(expr) tryCatch(class(expr), error = conditionMessage)
stopifnot(
  grepl("Install the ggplot2", complaint(plot(fit))),
  grepl("Install the BiocParallel", complaint(predict(fit, damaged, BPPARAM = TRUE)))
)
cat("The main job ran from", find.package("sturdybayes"), "\n")
