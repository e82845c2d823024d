# Whether the intervals, p-values and sets of classes keep their promises.
# Usage: Rscript bench/assessment.R [intervals] [p_values] [covariates] [sets FOLDER]
# FOLDER holds studies as .rds files, each a list of `x` and `y`.
source("bench/common.R")

glmnet_rival <- function(x, y) {
  fit <- glmnet::glmnet(x, y, "binomial", alpha = 0.5, lambda = 0.05)
  function(newdata) {
    second <- c(predict(fit, newdata, type = "response"))
    cbind(1 - second, second, deparse.level = 0)
  }
}

# The truth is how the models from the whole study do on fresh samples.
interval_run <- function(n, features, shift) {
  draw <- function(n) simulate_expression(c(n, n) / 2, features, shift, 10)
  train <- draw(n)
  fresh <- draw(2000)
  cohort <- draw(n)
  fit <- beta_nbc(train$x, train$y)
  truth <- validate_model(fit, fresh$x, fresh$y)$metrics
  rival <- class_metrics(fresh$y, prob = glmnet_rival(train$x, train$y)(fresh$x))
  cv <- cross_validate(train$x, train$y)
  gap <- compare_cv(cv, other = cross_validate(train$x, train$y, glmnet_rival, folds = cv))[2, ]
  covers <- function(metrics, name) {
    metrics[[paste0(name, "_lower")]] <= truth[[name]] &&
      truth[[name]] <= metrics[[paste0(name, "_upper")]]
  }
  true_gap <- rival$accuracy - truth$accuracy
  c(
    `True AUC` = truth$auc, Difference = gap$lower <= true_gap && true_gap <= gap$upper,
    `AUC, cross-validated` = covers(cv$metrics, "auc"),
    `AUC, validated` = covers(validate_model(fit, cohort$x, cohort$y)$metrics, "auc"),
    `Accuracy, cross-validated` = covers(cv$metrics, "accuracy")
  )
}

intervals <- function() {
  need_packages("glmnet")
  designs <- list(c(40, 200, 0), c(30, 100, 0.8), c(60, 300, 0.6), c(60, 50, 1.1), c(150, 30, 0.4))
  rows <- t(vapply(designs, FUN.VALUE = numeric(5), function(design) {
    rowMeans(replicate(100, silently(do.call(interval_run, as.list(design)))))
  }))
  rownames(rows) <- vapply(designs, \(own) sprintf("%d x %d, shift %g", own[1], own[2], own[3]), "")
  show_table("Coverage of 95% intervals, in 100 studies each", rows, 2)
}

p_values <- function() {
  p <- replicate(100, {
    noise <- simulate_expression(c(10, 14), 60, informative = 0)
    silently(cross_validate(noise$x, noise$y, folds = 3, permutations = 20))$p_value
  })
  show_table("P-values on noise, in 100 studies", data.frame(`Under 0.05` = mean(p < 0.05)))
}

covariates <- function() {
  need_packages("e1071")
  draw <- function(n) {
    y <- gl(2, n)
    means <- outer(2^stats::runif(2 * n, -2, 2), 2^seq(2, 11, length.out = 300))
    counts <- matrix(stats::rnbinom(length(means), mu = means, size = 8), 2 * n)
    data.frame(counts, age = stats::rnorm(2 * n, c(40, 60)[y], 5), y)
  }
  age <- replicate(20, silently(validate_model(beta_nbc(y ~ . + age, draw(30)), draw(500), "y")))
  votes <- package_data("HouseVotes84", "mlbench")
  run <- function(...) cross_validate(votes, "Class", ..., covariates = names(votes)[-1])
  ours <- run(repeats = 5)
  theirs <- run(folds = ours, function(x, y) {
    fit <- e1071::naiveBayes(x, y)
    function(newdata) predict(fit, newdata, type = "raw")
  })
  errors <- vapply(age["metrics", ], `[[`, 1, "error_rate")
  show_table("Age beside 300 counts without signal", data.frame(Error = mean(errors)))
  show_table("HouseVotes84", compare_cv(beta_nbc = ours, e1071 = theirs)[1:5])
}

sets <- function() {
  files <- list.files(utils::tail(commandArgs(), 1), "\\.rds$", full.names = TRUE)
  rows <- lapply(files, function(file) {
    study <- readRDS(file)
    fold <- stratified_folds(study$y)
    unlist(lapply(c(beta_nbc = beta_nbc, orkde_nb = orkde_nb), function(fitter) {
      sets <- matrix(NA, length(fold), nlevels(study$y))
      for (test in split(seq_along(fold), fold)) {
        fit <- silently(fitter(study$x[-test, ], study$y[-test]))
        sets[test, ] <- silently(predict(fit, study$x[test, ], type = "set"))
      }
      covered <- sets[cbind(seq_along(fold), study$y)] %in% TRUE
      size <- rowSums(sets)
      c(coverage = mean(tapply(covered, study$y, mean)), size = mean(size), least = min(size))
    }))
  })
  rows <- do.call(rbind, stats::setNames(rows, tools::file_path_sans_ext(basename(files))))
  show_table("Sets at 0.9, on held-out folds", rbind(rows, mean = colMeans(rows)))
}

run_parts(list(intervals = intervals, p_values = p_values, covariates = covariates, sets = sets))
