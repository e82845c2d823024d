# Both classifiers and classical naive Bayes on the example data, clean and spiked.
source("bench/common.R")
source("bench/spiked-cv.R")

methods <- list(
  beta_nbc = beta_nbc,
  orkde_nb = orkde_nb,
  `classical naive Bayes, 100 genes` = function(x, y) {
    beta_nbc(x, y, method = "published", beta = 0, features = 100)
  }
)
show_table(
  "Error in per cent on 79 leukaemias; spikes raise 10% of the test cells by 5 to 20 SD",
  t(sapply(methods, spiked_errors, example_leukaemia(), repeats = 3))
)

# Each probe of the test samples is shifted by its own amount, and their values are not logged.
compute_shifted_errors <- function(fitter, data, seed) {
  set.seed(seed)
  is_test <- stratified_folds(data$y, 3) == 1
  fit <- fitter(data$x[!is_test, ], data$y[!is_test])
  cohort <- 2^sweep(data$x[is_test, ], 2, stats::rnorm(ncol(data$x), sd = 0.75), "+")
  compute_error <- function(model, newdata) {
    classes <- silently(predict(model, newdata))
    100 * mean(is.na(classes) | classes != data$y[is_test])
  }
  c(
    `same laboratory` = compute_error(fit, data$x[is_test, ]),
    `shifted, one at a time` = compute_error(fit, cohort),
    `shifted, adapted` = compute_error(adapt_model(fit, cohort), cohort)
  )
}
shifted_errors <- sapply(methods[1:2], function(fitter) {
  rowMeans(sapply(1:10, compute_shifted_errors, fitter = fitter, data = example_leukaemia()))
})
show_table("The same samples, as if from another laboratory", round(t(shifted_errors), 1))
