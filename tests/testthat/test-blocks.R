test_both("sparse and on-disk matrices give the results of a plain one", {
  for (package in c("Matrix", "HDF5Array", "SummarizedExperiment")) {
    skip_if_not_installed(package)
  }
  set.seed(1)
  data <- count_study(c(130, 130))
  x <- data$x * (runif(length(data$x)) < 0.7)
  disk <- HDF5Array::writeHDF5Array(t(x), with.dimnames = TRUE)
  sparse <- Matrix::Matrix(x, sparse = TRUE)
  containers <- list(
    sparse,
    methods::as(sparse, "TsparseMatrix"),
    t(disk),
    SummarizedExperiment::SummarizedExperiment(list(counts = disk)),
    SummarizedExperiment::SummarizedExperiment(list(counts = Matrix::t(sparse)))
  )
  for (tune in c(TRUE, FALSE)) {
    fit <- quietly(fitter(x, data$y, tune = tune))
    expected <- scores(fit, x)
    repaired <- repair_outliers(fit, x)
    withr::with_options(list(sturdybayes.block_cells = 20000), {
      for (container in containers) {
        expect_equal(scores(quietly(fitter(container, data$y, tune = tune)), container), expected)
      }
      expect_equal(scores(fit, sparse[, 300:2]), scores(fit, x[, 300:2]))
      expect_equal(as.matrix(repair_outliers(fit, sparse)), repaired)
      expect_equal(as.matrix(repair_outliers(fit, disk)), t(repaired))
    })
  }
})

test_both("screening a study too large to hold finds the markers, and no more than is there", {
  set.seed(1)
  train <- wide_study(c(400, 400), 8000, 20, 0.7)
  fit <- fitter(train$x, train$y)
  expect_lt(error_rate(fit, wide_study(c(200, 200), 8000, 20, 0.7)), 0.1)
  expect_lt(quietly(fitter(train$x, sample(train$y)))$calibration$accuracy, 0.56)
})

test_that("data past the size limit are refused before they are read", {
  skip_if_not_installed("Matrix")
  huge <- Matrix::sparseMatrix(1, 1, x = 1, dims = c(3e5, 1e5))
  expect_error(beta_nbc(huge, gl(2, 1.5e5)), "limit of 20,000,000,000")
})
