skip_if_not_installed("Matrix")

# Sparse counts, just large enough for a shortlist. Each class has 30 markers.
cell_study <- function(y = gl(3, 1, 2100), markers = 0.4) {
  x <- Matrix::rsparsematrix(length(y), 12000, 0.01, rand.x = \(n) 1 + rpois(n, 1))
  own <- outer(as.integer(y), rep(1:3, 30), `==`)
  rates <- cbind(matrix(2, length(y), 40), 0.05 + markers * own)
  list(x = cbind(x, matrix(rpois(length(rates), rates), length(y))), y = y)
}

set.seed(1)
train <- cell_study()
test <- cell_study(gl(3, 100))
fit <- quietly(beta_nbc(train$x, train$y))

test_that("a large study is cut to its markers, and new data are matched to them", {
  expect_lt(length(fit$features), 3100)
  expect_setequal(top_features(fit, 90)$feature, paste0("V", 12041:12130))
  expect_output(print(fit), "best of 12,130")
  expect_lt(error_rate(fit, test), 0.02)
  expect_equal(scores(fit, Matrix::t(test$x)), scores(fit, as.matrix(test$x)))
  expect_message(repaired <- suppressWarnings(repair_outliers(fit, test$x)), "shortlisted")
  expect_equal(dim(repaired), dim(test$x))
  panel <- quietly(orkde_nb(train$x, train$y, features = 30))
  expect_true(all(top_features(panel, 30)$feature %in% paste0("V", 12041:12130)))
  expect_lt(error_rate(panel, test), 0.2)
})

test_that("the shortlist does not depend on the container, its chunks or the order of samples", {
  expected <- scores(fit, test$x)
  refit <- function(x, y = train$y, ...) scores(quietly(beta_nbc(x, y, ...)), test$x)
  expect_equal(refit(as.matrix(train$x)), expected)
  expect_equal(refit(Matrix::t(train$x)[, 2100:1], rev(train$y), features_in = "rows"), expected)
  skip_if_not_installed("HDF5Array")
  file <- withr::local_tempfile()
  stored <- HDF5Array::writeHDF5Array(as.matrix(train$x), file, chunkdim = c(500, 3000), level = 0)
  expect_equal(refit(stored), expected)
})

test_that("zeros among log values count alike in a sparse matrix and a dense one", {
  set.seed(5)
  y <- gl(2, 1, 10100)
  x <- matrix(runif(10100 * 2450, 6, 10), 10100) + outer(as.integer(y), runif(2450, 0, 0.1))
  x[sample(length(x), 1e6)] <- 0
  genes <- function(x) {
    dataset <- as_dataset(x, y, NULL, "columns", NULL, NULL)
    settings <- list(names = feature_labels(dataset$source), shape = FALSE)
    shortlist_genes(dataset, settings, new_runner(2))$dataset$source$genes
  }
  expect_gt(length(genes(x)), 500)
  expect_equal(genes(as(x, "CsparseMatrix")), genes(x))
})

test_that("a smaller study that is mostly zero is cut too, with its replicates in one fold", {
  set.seed(4)
  small <- cell_study(gl(3, 1, 700))
  twice <- c(1:700, 1:30)
  fit <- quietly(beta_nbc(small$x[twice, ], small$y[twice]))
  expect_lt(length(fit$features), 3100)
  expect_null(fit$cell_model$imputer)
  expect_output(print(summary(fit)), "most\\s+cells\\s+are\\s+zero")
  expect_match(fit$plan[["Features"]], "30 sets of replicates")
  expect_lt(error_rate(fit, test), 0.03)
  dense <- quietly(beta_nbc(as.matrix(small$x[twice, ]), small$y[twice]))
  expect_equal(scores(dense, test$x), scores(fit, test$x))
})

test_that("on noise, the shortlist leaves the held-out accuracy at chance", {
  accuracy <- over_seeds(4, function() {
    noise <- cell_study(gl(2, 1, 2100), markers = 0)
    quietly(beta_nbc(noise$x, noise$y))$calibration$accuracy
  })
  expect_lt(abs(accuracy - 0.5), 0.025)
})

test_that("the passes give the sums that R does, dense or sparse", {
  set.seed(3)
  x <- matrix(rpois(300, 1) - 0.5 * (runif(300) < 0.1), 20)
  x[7] <- NA
  groups <- gl(3, 1, 18)
  chosen <- x[3:20, c(2, 1, 9:15)]
  cells <- pmin(pmax(replace(chosen * 1:18, is.na(chosen), 1), 0), 12)
  for (data in list(x, as(x, "CsparseMatrix"), t(x), as(t(x), "CsparseMatrix"))) {
    source <- keep_genes(keep_samples(new_source(data, nrow(data) == 20), 3:20), c(2L, 1L, 9:15))
    margins <- margin_sums(source, new_runner(2))
    expect_equal(margins$genes$sum, colSums(chosen, na.rm = TRUE))
    expect_equal(margins$samples$negative, rowSums(chosen < 0, na.rm = TRUE))
    expect_equal(margins$samples$total, rowSums(chosen, na.rm = TRUE))
    bounds <- matrix(c(0, 12, 1), 3, 9)
    sums <- cpp_group_sums(source, 1:18 / 1, numeric(18), bounds, TRUE, groups, new_runner(2))
    expect_equal(sums[c(TRUE, FALSE), ], t(rowsum(sqrt(cells), groups)), ignore_attr = TRUE)
    expect_equal(sums[c(FALSE, TRUE), ], t(rowsum(cells, groups)), ignore_attr = TRUE)
  }
})
