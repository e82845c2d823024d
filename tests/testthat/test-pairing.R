tiny <- tiny_study()
x <- tiny$x
y <- tiny$y
expected <- unname(scores(beta_nbc(x, y), x))
fitted_to <- function(x, y, ...) unname(scores(beta_nbc(x, y, ...), x))

test_that("labels pair by name where both sides have names, and by position otherwise", {
  rownames(x) <- sprintf("TCGA-AB-%04d", 1:20)
  expect_equal(fitted_to(x, rev(setNames(y, make.names(rownames(x))))), expected)
  by_patient <- setNames(y, paste0("patient", 1:20))
  expect_error(beta_nbc(x, by_patient), "patient1.*TCGA-AB-0001")
  expect_error(beta_nbc(x, y, groups = by_patient), "`groups`")
  expect_error(beta_nbc(x, y, batch = by_patient), "`batch`")
  expect_error(beta_nbc(x, setNames(y, rownames(x))[-3]), "TCGA-AB-0003")
  expect_equal(fitted_to(data.frame(x, row.names = NULL), by_patient), expected)
  rownames(x) <- rep(letters[1:10], 2)
  expect_equal(fitted_to(x, setNames(y, rownames(x))), expected)
  expect_error(beta_nbc(x, rev(setNames(y, rownames(x)))), "one to one")
})

test_that("truth pairs with calls by name", {
  calls <- setNames(y, rownames(x))
  expect_equal(class_metrics(rev(calls), calls)$accuracy, 1)
  expect_equal(class_metrics(rev(calls), prob = probs(beta_nbc(x, y), x))$auc, 1)
  expect_error(class_metrics(setNames(y, paste0("p", 1:20)), calls), "do not match")
})

test_that("labels from read.csv() need not be ASCII", {
  sheet <- write_lines("class", c("contr\u00f4le", "IFN-\u03b3")[y], ext = ".csv")
  labels <- read.csv(sheet)$class
  expect_identical(as.character(predict(beta_nbc(x, labels), x)), labels)
})

test_that("Ensembl versions, blank ids and numeric ids match; another case is named", {
  ids <- sprintf("ENSG%011d", 1:5)
  fit <- beta_nbc(`colnames<-`(x, paste0(ids, ".17")), y)
  for (names in list(ids, paste0(ids, ".3"))) {
    expect_equal(unname(scores(fit, `colnames<-`(x, names)[, 5:1])), expected)
  }
  for (genes in list(c(100000, 2:5), c("a", "b", "", "d", "e"))) {
    frame <- data.frame(gene_id = genes, t(x))
    fit <- beta_nbc(frame, y, features_in = "rows")
    expect_equal(unname(scores(fit, frame[5:1, ])), expected)
  }
  expect_error(predict(beta_nbc(x, y), `colnames<-`(x, toupper(colnames(x)))), "case")
})

test_that("`ids` links features through annotation or a table", {
  fit <- quietly(beta_nbc(
    data.frame(probe = colnames(x), symbol = LETTERS[1:5], t(x)), y, features_in = "rows"
  ))
  by_symbol <- `colnames<-`(x, LETTERS[1:5])[, 5:1]
  table <- cbind(colnames(x), LETTERS[1:5])
  expect_error(predict(fit, by_symbol), "`ids`")
  expect_message(predict(fit, by_symbol, ids = "symbol"), "Matched 5 of")
  for (ids in list("symbol", table, as.data.frame(table))) {
    expect_equal(unname(scores(fit, by_symbol, ids = ids)), expected)
  }
  twice <- cbind(by_symbol[, -5], A1 = x[, 1] + 1, A2 = x[, 1] - 1)
  table <- rbind(table[-1, ], cbind("g1", c("A1", "A2")))
  expect_equal(unname(scores(fit, twice, ids = table)), expected)
  expect_equal(quietly(contributions(fit, twice, ids = table)), contributions(fit, x))
  expect_error(quietly(repair_outliers(fit, twice, ids = table)), "one to one")
  expect_error(predict(fit, by_symbol, ids = "name"), "\"symbol\"")
  expect_error(predict(fit, by_symbol, ids = table[, 2:1]), "model's ids first")
})

test_that("features match after Seurat's renaming, and with GENCODE's fields", {
  transcripts <- sprintf("ENST%011d", 1:5)
  pairs <- list(
    list(paste0("HLA_", LETTERS[1:5]), paste0("HLA-", LETTERS[1:5])),
    list(paste0(transcripts, ".2|ENSG00000000009.1|-|TP53-201|"), transcripts)
  )
  for (names in c(pairs, lapply(pairs, rev))) {
    fit <- beta_nbc(`colnames<-`(x, names[[1]]), y)
    expect_equal(unname(scores(fit, `colnames<-`(x, names[[2]])[, 5:1])), expected)
  }
})

test_that("a name that is repeated on one side takes the mean of the new features", {
  fit <- beta_nbc(x, y)
  repeated <- cbind(g1 = x[, 1] + 1, x[, -1], g1 = x[, 1] - 1)
  expect_message(predict(fit, repeated), "features named \"g1\"")
  expect_equal(unname(quietly(scores(fit, repeated))), expected)
  repeated <- cbind(x, g1 = x[, 1])
  fit <- beta_nbc(repeated, y)
  expect_equal(quietly(scores(fit, x)), scores(fit, repeated))
})

test_that("labels that are named by a matrix's columns show that its features are in rows", {
  labels <- rev(setNames(y, rownames(x)))
  expect_message(fit <- beta_nbc(t(x), labels), "rows are read as features")
  expect_equal(unname(scores(fit, x)), expected)
  expect_error(beta_nbc(t(x), labels, features_in = "columns"), "do not match")
})
