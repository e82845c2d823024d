# Fit plus predict beside the fastest peers, and the cost of each container and function.
# Usage: Rscript bench/speed.R [tuned] [untuned] [kernels] [cohorts] [densities] [functions]
#   [latency] [files]
source("bench/common.R")

# Ours on one thread beside a `peer`, which has one too. Ratios above 1 are in our favour.
race <- function(label, ours, peer) {
  with_lanes <- function(lanes) {
    on.exit(sturdybayes:::cpp_limit_lanes(8))
    sturdybayes:::cpp_limit_lanes(lanes)
    ours(1)
  }
  times <- time_together(\() ours(1), peer, \() ours(2), \() with_lanes(4), budget = 2)
  data.frame(
    Work = label, `Ours, ms` = 1000 * times[[1]], `Peer, ms` = 1000 * times[[2]],
    Ratio = times[[2]] / times[[1]], `Ratio with AVX2` = times[[2]] / times[[4]],
    `Two threads over one` = times[[1]] / times[[3]],
    check.names = FALSE
  )
}

shape_of <- function(data) {
  sprintf("%d x %d, %d classes", nrow(data$x), ncol(data$x), nlevels(data$y))
}

ours_on <- function(data, fitter, ...) {
  function(threads) {
    predict(fitter(data$x, data$y, threads = threads, ...), data$x, threads = threads)
  }
}

# `races(data)` gives rows of a table for each shape of simulated study.
race_shapes <- function(title, shapes, races) {
  rows <- lapply(shapes, function(shape) {
    data <- do.call(simulated_study, as.list(shape))
    cbind(Data = shape_of(data), races(data))
  })
  show_table(title, do.call(rbind, rows), 2)
}

tuned <- function() {
  need_packages("glmnet")
  shapes <- list(
    c(30, 3000, 2), c(80, 12625, 2), c(120, 22000, 2), c(700, 9000, 2), c(1000, 20000, 2),
    c(300, 2000, 10), c(5000, 50, 3)
  )
  race_shapes("Against `cv.glmnet`", shapes, function(data) {
    family <- if (nlevels(data$y) == 2) "binomial" else "multinomial"
    net <- function() {
      predict(glmnet::cv.glmnet(data$x, data$y, family = family, alpha = 0.5, nfolds = 5), data$x)
    }
    rbind(
      race("`beta_nbc()`", ours_on(data, beta_nbc), net),
      race("`orkde_nb()`", ours_on(data, orkde_nb), net)
    )
  })
}

untuned <- function() {
  need_packages("Rfast")
  shapes <- list(
    c(80, 12625, 2), c(300, 4000, 10), c(20000, 50, 3), c(2000, 2000, 2), c(1000, 20000, 4)
  )
  race_shapes("Against Rfast's Gaussian naive Bayes", shapes, function(data) {
    plain <- function() Rfast::gaussian.nb(data$x, data$x, as.integer(data$y))
    race("`beta_nbc(tune = FALSE)`", ours_on(data, beta_nbc, tune = FALSE), plain)
  })
}

kernels <- function() {
  need_packages("naivebayes")
  shapes <- list(c(80, 12625, 2), c(300, 2000, 10), c(5000, 50, 3))
  race_shapes("Against naivebayes' kernel densities", shapes, function(data) {
    plain <- function() predict(naivebayes::nonparametric_naive_bayes(data$x, data$y), data$x)
    race("`orkde_nb(tune = FALSE)`", ours_on(data, orkde_nb, tune = FALSE), plain)
  })
}

cohorts <- function() {
  need_packages("SingleR", "rrcov")
  shapes <- list(c(120, 5000, 2), c(600, 10000, 3))
  race_shapes("Against SingleR and ROBPCA", shapes, function(data) {
    cohort <- t(data$x) + stats::rnorm(ncol(data$x))
    single_r <- function() SingleR::SingleR(cohort, t(data$x), data$y, prune = FALSE)
    call_cohort <- function(prepare) {
      function(threads) {
        fit <- beta_nbc(data$x, data$y, threads = threads)
        predict(prepare(fit, cohort, threads = threads), cohort, threads = threads)
      }
    }
    check <- function(threads) outliers(data$x, threads = threads)
    rbind(
      race("Fit, and predict shifted samples", call_cohort(function(fit, ...) fit), single_r),
      race("Fit, adapt and call", call_cohort(adapt_model), single_r),
      race("`outliers(x)`", check, function() rrcov::PcaHubert(data$x, k = 5))
    )
  })
}

densities <- function() {
  need_packages("ks")
  bandwidths <- lapply(c(500, 3000), function(n) {
    x <- matrix(stats::rt(2 * n, 5), n)
    label <- paste("`bw_ccv()`,", n, "x 2")
    race(label, function(threads) bw_ccv(x, threads = threads), function() ks::Hlscv.diag(x))
  })
  samples <- list(`1e6 normal` = stats::rnorm(1e6), `1e6 lognormal` = stats::rlnorm(1e6))
  estimates <- Map(samples, paste("`orkde()`,", names(samples)), f = function(x, label) {
    race(label, \(threads) orkde(x, threads = threads), \() stats::density(x, bw = "SJ"))
  })
  show_table("Against `ks::Hlscv.diag` and `density`", do.call(rbind, c(bandwidths, estimates)), 2)
}

# Each has the first gene as a column too, to serve as a covariate.
as_containers <- function(x) {
  rows <- `colnames<-`(t(x), seq_len(nrow(x)))
  notes <- data.frame(g1 = x[, 1], row.names = colnames(rows))
  need_packages("Biobase", "SummarizedExperiment", "Matrix")
  list(
    matrix = x,
    data.frame = as.data.frame(x),
    ExpressionSet = Biobase::ExpressionSet(rows, Biobase::AnnotatedDataFrame(notes)),
    SummarizedExperiment = SummarizedExperiment::SummarizedExperiment(list(rows), colData = notes),
    dgCMatrix = Matrix::Matrix(x, sparse = TRUE)
  )
}

# In ms. `cohort` is the same container, with every gene shifted.
time_functions <- function(x, cohort, y) {
  fit <- silently(beta_nbc(x, y))
  batch <- rep(1:2, each = length(y) / 2)
  cv <- silently(cross_validate(x, y))
  untuned <- silently(cross_validate(x, y, tune = FALSE, folds = cv))
  1000 * time_together(
    `beta_nbc()` = function() beta_nbc(x, y),
    `beta_nbc(tune = FALSE)` = function() beta_nbc(x, y, tune = FALSE),
    `beta_nbc(features = 10)` = function() beta_nbc(x, y, features = 10),
    `beta_nbc(batch)` = function() beta_nbc(x, y, batch = batch),
    `beta_nbc(covariates)` = function() beta_nbc(x, y, covariates = "g1"),
    `orkde_nb()` = function() orkde_nb(x, y),
    `predict()` = function() predict(fit, x),
    `predict(type = "set")` = function() predict(fit, x, type = "set"),
    `predict(), shifted samples` = function() predict(fit, cohort),
    `adapt_model()` = function() adapt_model(fit, cohort),
    `validate_model()` = function() validate_model(fit, x, y),
    `outliers(fit, x)` = function() outliers(fit, x),
    `outliers(x)` = function() outliers(x),
    `repair_outliers(fit, x)` = function() repair_outliers(fit, x),
    `repair_outliers(x)` = function() repair_outliers(x),
    `contributions(), 10 samples` = function() contributions(fit, x, 1:10),
    `cross_validate()` = function() cross_validate(x, y),
    `compare_cv()` = function() compare_cv(cv, untuned),
    `summary()` = function() summary(fit),
    budget = 0.1
  )
}

functions <- function() {
  for (shape in list(c(100, 5000, 2), c(600, 10000, 3))) {
    data <- do.call(simulated_study, as.list(shape))
    cohort <- t(t(data$x) + stats::rnorm(shape[2]))
    times <- mapply(time_functions, as_containers(data$x), as_containers(cohort), list(data$y))
    show_table(paste("Each function in ms:", shape_of(data)), times, 2)
  }
}

latency <- function() {
  small <- simulated_study(80, 12625, 2)
  rows <- lapply(list(small = small, large = simulated_study(1000, 20000, 4)), function(data) {
    fits <- list(beta_nbc(data$x, data$y), orkde_nb(data$x, data$y))
    one <- data$x[1, ]
    1000 *
      time_together(beta_nbc = function() predict(fits[[1]], one), orkde_nb = function() {
        predict(fits[[2]], one)
      })
  })
  show_table("One sample from a tuned model, ms", do.call(rbind, rows), 2)
}

files <- function() {
  data <- simulated_study(1000, 20000, 2)
  tables <- list(decimals = round(t(data$x), 3), counts = round(2^t(data$x)))
  rows <- lapply(names(tables), function(kind) {
    file <- tempfile(fileext = ".csv")
    on.exit(unlink(file))
    cells <- `colnames<-`(tables[[kind]], paste0("s", 1:1000))
    data.table::fwrite(data.frame(gene = rownames(cells), cells), file)
    times <- time_together(
      \() read_expression(file), \() data.table::fread(file),
      \() read_expression(file, nThread = 1), \() data.table::fread(file, nThread = 1), budget = 5
    )
    data.frame(
      Cells = kind, `Ours, ms` = 1000 * times[[1]], `fread(), ms` = 1000 * times[[2]],
      `Times as long` = times[[1]] / times[[2]], `One thread each` = times[[3]] / times[[4]],
      check.names = FALSE
    )
  })
  show_table("Reading 1,000 samples x 20,000 genes", do.call(rbind, rows))
}

run_parts(list(
  tuned = tuned, untuned = untuned, kernels = kernels, cohorts = cohorts, densities = densities,
  functions = functions, latency = latency, files = files
))
