tiny <- tiny_study()
x <- tiny$x
y <- tiny$y

test_both("every layout of the same table gives the same model", {
  expected <- scores(fitter(x, y), x)
  frame <- data.frame(x, class = y)
  with_ids <- data.frame(patient = rownames(x), frame, row.names = NULL)
  by_row <- data.frame(gene = colnames(x), t(x), row.names = NULL)
  fits <- list(
    fitter(frame, "class"),
    fitter(class ~ ., frame),
    fitter(class ~ g1 + g2 + (g3 + g4) + g5, data = frame),
    fitter(factor(class) ~ . - extra, cbind(frame, extra = 1)),
    fitter(with_ids, "class"),
    fitter(data.table::as.data.table(with_ids), "class"),
    fitter(tibble::as_tibble(with_ids), "class"),
    fitter(t(x), y, features_in = "rows"),
    fitter(by_row, y, features_in = "rows"),
    fitter(x, rev(setNames(y, rownames(x)))),
    fitter(cbind(sample_id = 1:20, frame), "class"),
    fitter(cbind(X = 1:20, frame), "class")
  )
  for (fit in fits) {
    expect_equal(scores(fit, x), expected)
  }
  for (new in list(t(x), x[, 5:1], cbind(x, more = 1), frame, with_ids, by_row)) {
    expect_equal(scores(fits[[1]], new), expected)
  }
  expect_equal(scores(fits[[1]], x[20, ]), expected[20, , drop = FALSE], ignore_attr = TRUE)
  whole <- round(10 * x)
  integers <- `storage.mode<-`(whole, "integer")
  expect_identical(scores(fitter(integers, y), integers), scores(fitter(whole, y), whole))
})

test_both("Bioconductor's containers go the same way", {
  for (package in c("Biobase", "SummarizedExperiment", "edgeR")) {
    skip_if_not_installed(package)
  }
  expected <- scores(fitter(x, y), x)
  samples <- data.frame(class = y, row.names = rownames(x))
  genes <- data.frame(symbol = letters[1:5], row.names = colnames(x))
  containers <- list(
    Biobase::ExpressionSet(
      t(x),
      Biobase::AnnotatedDataFrame(samples),
      Biobase::AnnotatedDataFrame(genes)
    ),
    SummarizedExperiment::SummarizedExperiment(list(values = t(x)), genes, colData = samples),
    edgeR::DGEList(t(x), samples = samples, genes = genes),
    methods::new("EList", list(E = t(x), targets = samples, genes = genes))
  )
  for (container in containers) {
    fit <- fitter(container, "class")
    expect_equal(scores(fit, container), expected)
    expect_equal(scores(fitter(class ~ ., container), x), expected)
    expect_setequal(top_features(fit, 2)$symbol, c("a", "b"))
    expect_identical(class(repair_outliers(fit, container)), class(container))
  }
  two <- SummarizedExperiment::SummarizedExperiment(list(raw = 2^t(x), logged = t(x)))
  expect_error(fitter(two, y), "\"raw\", \"logged\"")
  expect_equal(scores(fitter(two, y, assay = "logged"), two), expected)
})

test_both("position is used only when neither side has names", {
  unnamed <- fitter(unname(x), y)
  expect_equal(scores(unnamed, unname(x)), scores(fitter(x, y), x), ignore_attr = TRUE)
  expect_equal(scores(unnamed, as.data.frame(unname(x))), scores(unnamed, unname(x)))
  expect_error(predict(unnamed, x), "No feature")
  expect_error(predict(unnamed, unname(x)[, -1]), "No feature")
  expect_error(predict(fitter(x, y), unname(x)), "no names")
})

test_both("odd, mangled and repeated names are kept and matched", {
  odd <- `colnames<-`(x, c("TP53", "1007_s_at", "HLA-A", "TP53", "{cli}"))
  fit <- fitter(odd, y)
  expected <- scores(fitter(x, y), x)
  expect_identical(rownames(coef(fit)$mean), colnames(odd))
  expect_equal(scores(fit, data.frame(odd)), expected)
  expect_equal(scores(fit, odd[, c(5, 1, 3, 2, 4)]), expected)
  expect_equal(scores(fitter(data.frame(odd), y), odd), expected)
  expect_warning(predict(fit, odd[, -5]), "{cli}", fixed = TRUE)
  clash <- `colnames<-`(x, c("g1", "g2", "a-b", "a b", "g5"))
  expect_warning(predict(fitter(clash, y), data.frame(clash)), "lacks 2")
})

test_both("absent features drop out up to half of the signal", {
  fit <- fitter(x, y)
  expect_warning(
    calls <- predict(fit, x[, -4]),
    "lacks 1 of the model's 5 features, with [0-9]+% of its signal"
  )
  expect_equal(unname(calls), y)
  expect_equal(scores(fit, x[, -4]), scores(fit, replace(x, col(x) == 4, NA)))
  expect_error(predict(fit, x[, 3:5]), "g1")
})

test_both("labels of any kind are kept as given", {
  for (labels in list(c("BCR/ABL", "ER+")[y], y == "B", c(0.5, 10)[y], as.ordered(y))) {
    expect_identical(as.character(predict(fitter(x, labels), x)), as.character(labels))
  }
  expect_message(fit <- fitter(x, factor(y, c("A", "unused", "B"))), "unused")
  expect_identical(fit$levels, c("A", "B"))
  expect_message(fit <- fitter(x, replace(y, 2, NA)), "no label: \"s2\"")
  expect_equal(scores(fit, x), scores(fitter(x[-2, ], y[-2]), x))
})

test_both("the label is never a feature", {
  for (labels in list(y, as.integer(y), y == "B")) {
    expect_message(fit <- fitter(data.frame(x, answer = labels), labels), "answer")
    expect_identical(fit$features, colnames(x))
  }
  expect_identical(fitter(cbind(x, answer = as.integer(y)), "answer")$features, colnames(x))
})

test_both("bad input is an error that names the cause", {
  expect_error(fitter(data.frame(x, site = c("north", "south")), y), "site")
  expect_error(fitter(data.frame(x, dose = c(1:19, "n/a")), y), "dose.*n/a")
  expect_error(fitter(format(x), y), "text")
  expect_error(fitter(list(1), y), "matrix")
  expect_error(fitter(x, rep("A", 20)), "two classes")
  expect_error(fitter(x, rep(c("A", "rare"), c(18, 2))), "rare")
  expect_error(fitter(x, y[-1]), "length 19.*20 samples")
  expect_error(fitter(t(x), y), "features_in")
  expect_error(fitter(x, setNames(y, paste0("s", 2:21))), "s1")
  expect_error(fitter(x, "class"), "class")
  expect_error(fitter(x, y, priors = 1:2), "priors.*Did you mean `prior`")
  expect_error(fitter(x, y, prior = c(A = 1, C = 1)), "\"C\"")
  expect_error(fitter(x, y, features = "g9"), "g9")
  expect_error(fitter(x, y, features = 6), "from 1 to 5")
  expect_error(fitter(0 * x, y), "No feature varies")
  expect_error(fitter(Species ~ log(Petal.Width), iris), "log\\(Petal.Width\\)")
  expect_error(fitter(matrix(rnorm(900)), gl(300, 3)), "limit of 250")
  expect_error(predict(fitter(x, y), x, typ = "prob", tipe = 1), "tipe")
  expect_error(predict(fitter(x, y), transform(data.frame(x), g1 = "a")), "g1")
})

test_both("missing, constant and tied cells do not stop a fit", {
  gaps <- replace(x, c(1, 25, 70), c(NA, NaN, -Inf))
  expect_equal(unname(predict(fitter(gaps, y), gaps)), y)
  tied <- cbind(x, constant = 1, zeros = c(numeric(17), 1:3), empty = NA)
  expect_equal(unname(quietly(predict(fitter(tied, y), tied))), y)
  off <- replace(x, col(x) == 3 & y == "A", 0)
  expect_gt(probs(fitter(off, y), replace(off[20, ], 3, 0))[, "B"], 0.01)
})

test_both("a far cell's say fades smoothly", {
  fit <- fitter(x, y)
  path <- t(sapply(c(seq(10, 14, by = 0.002), 20, 25, 60), function(value) {
    replace(x[20, ], 1, value)
  }))
  odds <- scores(fit, path) %*% c(-1, 1)
  expect_lt(max(abs(diff(odds))), diff(range(odds)) / 20)
  expect_equal(
    tail(odds, 3),
    rep(diff(scores(fit, replace(x[20, ], 1, NA))[1, ]), 3),
    ignore_attr = TRUE
  )
})

test_both("a narrow table's features may each have their own units", {
  expected <- scores(fitter(x, y), x)
  for (other in list(x * rep(c(1, 1e-3, 1, 1, 1e6), each = 20), x + 1e8)) {
    expect_equal(scores(fitter(other, y), other), expected, tolerance = 1e-4)
  }
})

test_that("a formula takes 20,000 columns", {
  set.seed(1)
  data <- wide_study(c(5, 5), 20000, 100, 3)
  frame <- data.frame(data$x, class = data$y)
  expected <- scores(beta_nbc(data$x, data$y, tune = FALSE), data$x)
  expect_equal(scores(beta_nbc(class ~ ., frame, tune = FALSE), frame), expected)
  expect_length(
    beta_nbc(reformulate(colnames(data$x)[1:3000], "class"), frame, tune = FALSE)$features,
    3000
  )
})
