# How far the calls, the suspect labels and the density estimator can be trusted.
# Usage: Rscript bench/reliability.R [leukaemia] [labels] [panel] [threshold] [density]
source("bench/common.R")
source("bench/spiked-cv.R")

fitters <- list(beta_nbc = beta_nbc, orkde_nb = orkde_nb)

# The mean of `measure(fit, test)` over the folds of repeated cross-validation, for each classifier.
over_folds <- function(data, measure, repeats = 2, ...) {
  tests <- unlist(
    replicate(repeats, split(seq_along(data$y), stratified_folds(data$y)), FALSE),
    FALSE
  )
  do.call(
    rbind,
    lapply(fitters, function(fitter) {
      results <- lapply(tests, function(test) {
        silently(measure(fitter(data$x[-test, ], data$y[-test], ...), test))
      })
      100 * colMeans(do.call(rbind, results))
    })
  )
}

leukaemia <- function() {
  errors <- t(sapply(fitters, spiked_errors, all_leukaemia(), repeats = 10))
  fitted <- sapply(fitters, function(fitter) {
    mean(predict(fitter(Species ~ ., iris), iris) == iris$Species)
  })
  show_table("ALL, 79 x 12,625: error in per cent", cbind(errors, `iris accuracy` = 100 * fitted))
}

labels <- function() {
  show_table(
    "5 of 100 labels swapped, 20 of 1,000 genes 1.5 SD apart",
    t(sapply(fitters, function(fitter) {
      rowMeans(replicate(20, {
        data <- simulate_expression(c(50, 50), 1000, 1.5, 20)
        swapped <- sample.int(100, 5)
        given <- replace(data$y, swapped, rev(levels(data$y))[data$y[swapped]])
        found <- suspect_labels(fitter(data$x, given))$sample %in% rownames(data$x)[swapped]
        c(`Found, per cent` = 20 * sum(found), `False alarms per study` = sum(!found))
      }))
    }))
  )
  noise <- replicate(
    20,
    do.call(cross_validate, simulate_expression(c(30, 30), 1000, 0))$metrics$accuracy
  )
  show_table("Pure noise", cbind(`Cross-validated accuracy` = c(beta_nbc = mean(noise))))
}

panel <- function() {
  all <- all_leukaemia()
  # GAPDH and beta-actin are the usual references of a PCR test. Their probes away from the
  # 3' end are there to measure RNA decay, so they show what poor references cost.
  probes <- grep("^AFFX-(HUMGAPDH|HSAC07).*_[35M]_at$", colnames(all$x), value = TRUE)
  choices <- list(
    `3' probes of GAPDH and ACTB` = grep("3_at", probes, value = TRUE),
    `all six of their probes` = probes
  )
  for (name in names(choices)) {
    show_table(
      paste("Accuracy in per cent of ten genes of ALL, against", name),
      over_folds(
        all,
        function(fit, test) {
          x <- all$x[test, c(rownames(coef(fit)$mean), choices[[name]])]
          right <- function(x) sum(predict(fit, x) == all$y[test], na.rm = TRUE) / length(test)
          c(
            `As measured` = right(x),
            `Each sample shifted` = right(x + stats::rnorm(length(test), 0, 2))
          )
        },
        repeats = 10,
        features = 10,
        normalize = choices[[name]]
      )
    )
  }
}

threshold <- function() {
  show_table(
    "Sensitivity on fresh data of a cut-off for 90%",
    t(sapply(fitters, function(fitter) {
      rates <- replicate(20, {
        train <- simulate_expression(c(60, 60), 300, 0.8, 10)
        cut <- choose_threshold(
          cross_validate(train$x, train$y, fitter),
          "class2",
          sensitivity = 0.9
        )
        positives <- simulate_expression(c(1, 500), 300, 0.8, 10)$x[-1, ]
        100 *
          mean(silently(predict(fitter(train$x, train$y), positives, type = "prob"))[, 2] >= cut)
      })
      c(Mean = mean(rates), SD = stats::sd(rates))
    }))
  )
}

shapes <- list(
  Normal = list(stats::rnorm, stats::dnorm),
  t5 = list(function(n) stats::rt(n, 5), function(x) stats::dt(x, 5)),
  Gamma = list(function(n) stats::rgamma(n, 4, 2) - 2, function(x) stats::dgamma(x + 2, 4, 2)),
  Bimodal = list(
    function(n) stats::rnorm(n, sample(c(-1.5, 1.5), n, TRUE), 0.7),
    function(x) (stats::dnorm(x, -1.5, 0.7) + stats::dnorm(x, 1.5, 0.7)) / 2
  ),
  Laplace = list(function(n) stats::rexp(n) - stats::rexp(n), function(x) exp(-abs(x)) / 2)
)

density_error <- function() {
  grid <- seq(-25, 25, by = 0.02)
  ratio <- function(shape, share, scatter) {
    errors <- replicate(50, {
      x <- c(shape[[1]](300), scatter(round(300 * share / (1 - share))))
      fits <- list(orkde(x), orkde(x, loss = "none", bandwidth = "SJ"))
      vapply(fits, function(fit) sum((predict(fit, grid) - shape[[2]](grid))^2), 1)
    })
    sum(errors[1, ]) / sum(errors[2, ])
  }
  one_side <- function(n) stats::runif(n, 6, 17)
  both_sides <- function(n) stats::runif(n, 5, 20) * sample(c(-1, 1), n, TRUE)
  cases <- list(
    Clean = list(0, one_side),
    `12% on 6 to 17` = list(0.12, one_side),
    `25% on 6 to 17` = list(0.25, one_side),
    `12% 5 to 20 either way` = list(0.12, both_sides),
    `25% 5 to 20 either way` = list(0.25, both_sides)
  )
  ratios <- t(sapply(cases, function(case) sapply(shapes, ratio, case[[1]], case[[2]])))
  show_table(
    "Integrated squared error of `orkde()` over that of `bw.SJ`",
    cbind(ratios, Mean = rowMeans(ratios)),
    2
  )
  kept <- replicate(
    50,
    sum(weights(orkde(c(stats::rnorm(300), stats::rnorm(100, 10, 2))))[-(1:300)])
  )
  show_table(
    "Weight left to a second mode, twice as wide, with 0.25 of the data",
    rbind(orkde = c(Mean = mean(kept), Least = min(kept))),
    2
  )
  excess <- sapply(shapes, function(shape) {
    max(replicate(10, {
      x <- shape[[1]](200)
      least <- min(sapply(exp(seq(-4, 1, by = 0.005)), ccv, x = x))
      (ccv(x, bw_ccv(x)) - least) / abs(least)
    }))
  })
  show_table(
    "Largest relative excess of `bw_ccv()` over the minimum on a fine grid",
    rbind(CCV = excess),
    1
  )
}

run_parts(list(
  leukaemia = leukaemia,
  labels = labels,
  panel = panel,
  threshold = threshold,
  density = density_error
))
