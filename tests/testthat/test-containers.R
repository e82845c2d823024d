set.seed(1)
study <- count_study()
fit <- quietly(beta_nbc(study$x, study$y))
spiked <- t(replace(study$x, 1:3, 1e6))

test_that("a repair leaves the caller's ExpressionSet alone", {
  skip_if_not_installed("Biobase")
  eset <- Biobase::ExpressionSet(Biobase::assayDataNew("environment", exprs = spiked))
  expect_lt(max(Biobase::exprs(repair_outliers(fit, eset))[1, ]), 1e3)
  expect_identical(Biobase::exprs(eset), spiked)
})

test_that("a DGEList gives its group, and keeps its library sizes true", {
  skip_if_not_installed("edgeR")
  counts <- edgeR::DGEList(t(study$x), group = study$y)
  expect_equal(scores(quietly(beta_nbc(counts)), counts), scores(fit, study$x))
  repaired <- repair_outliers(fit, edgeR::DGEList(spiked))
  expect_equal(repaired$samples$lib.size, unname(colSums(repaired$counts)))
})

test_that("a sparse DelayedArray stays sparse", {
  skip_if_not_installed("DelayedArray")
  repaired <- repair_outliers(fit, DelayedArray::DelayedArray(as(spiked, "CsparseMatrix")))
  expect_true(DelayedArray::is_sparse(repaired))
  expect_equal(as.matrix(repaired), repair_outliers(fit, spiked))
})

test_that("a DESeqDataSet gives its counts, whatever else it holds", {
  skip_if_not_installed("DESeq2")
  dds <- quietly(DESeq2::DESeqDataSetFromMatrix(t(study$x), data.frame(class = study$y), ~class))
  SummarizedExperiment::assay(dds, "mu") <- t(study$x) + 0.5
  expect_equal(scores(quietly(beta_nbc(dds, "class")), dds), scores(fit, study$x))
})

test_that("64-bit integers are numbers", {
  skip_if_not_installed("bit64")
  wide <- bit64::as.integer64(study$x)
  attributes(wide) <- c(attributes(study$x), class = "integer64")
  expect_equal(scores(quietly(beta_nbc(wide, study$y)), wide), scores(fit, study$x))
})

test_that("references cannot be all of the features", {
  expect_error(beta_nbc(study$x, study$y, normalize = colnames(study$x)), "names every feature")
})
