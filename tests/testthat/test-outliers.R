test_both("planted cells and damaged arrays are found, with few false alarms", {
  set.seed(1)
  train <- wide_study()
  new <- wide_study(c(50, 50))$x
  for (tune in c(TRUE, FALSE)) {
    fit <- fitter(train$x, train$y, tune = tune)
    spiked <- contaminate(new, 0.03, c(8, 12), direction = "both", spread = 1)
    planted <- attr(spiked, "contaminated")
    cells <- outliers(fit, spiked)$cells
    expect_identical(dimnames(cells), dimnames(new))
    expect_gt(mean(cells[planted]), 0.95)
    expect_lt(mean(cells[!planted]), 0.01)
    damaged <- contaminate(new, 0.3, samples = 0.2)
    expect_equal(
      outliers(fit, damaged)$samples$flagged,
      rowSums(attr(damaged, "contaminated")) > 0,
      ignore_attr = TRUE
    )
  }
})

test_both("repair moves outlying cells towards the truth, and nothing else", {
  set.seed(1)
  data <- example_leukaemia()
  fit <- fitter(data$x[-(1:10), ], data$y[-(1:10)])
  truth <- data$x[1:10, ] + 3
  damaged <- replace(contaminate(truth, spread = 1), 1, NA)
  repaired <- repair_outliers(fit, damaged)
  untouched <- !outliers(fit, damaged)$cells
  expect_identical(repaired[untouched], damaged[untouched])
  expect_lt(sqrt(mean((repaired - truth)[attr(damaged, "contaminated")]^2, na.rm = TRUE)), 0.8)
  expect_equal(repair_outliers(fit, t(damaged)), t(repaired), ignore_attr = TRUE)
  expect_equal(repair_outliers(fit, damaged[2, ]), repaired[2, ])
  table <- data.table::data.table(note = "kept", damaged)
  before <- data.table::copy(table)
  expect_equal(repair_outliers(fit, table), data.table::data.table(note = "kept", repaired))
  expect_identical(table, before)
})

test_that("counts are repaired as counts, at the sample's own depth", {
  set.seed(1)
  train <- count_study()
  new <- count_study(c(3, 3), depth = rep(10, 6))$x
  storage.mode(new) <- "integer"
  repaired <- repair_outliers(
    quietly(beta_nbc(train$x, train$y)),
    replace(new, cbind(1, 295), 90000000L)
  )
  expect_type(repaired, "integer")
  expect_lt(abs(log2(repaired[1, 295] / mean(new[, 295]))), 1)
})

test_both("swapped labels are listed and left out", {
  set.seed(1)
  data <- wide_study(c(50, 50), shift = 2)
  swapped <- c(3, 17, 40, 66, 90)
  given <- replace(data$y, swapped, rev(levels(data$y))[data$y[swapped]])
  fit <- fitter(data$x, given)
  suspects <- suspect_labels(fit)
  expect_named(suspects, c("sample", "given", "predicted", "probability"))
  expect_setequal(suspects$sample, rownames(data$x)[swapped])
  expect_true(all(suspects$given != suspects$predicted))
  expect_output(print(fit), "5 of 5 suspect labels")
  expect_output(print(fitter(data$x, given, drop_suspects = FALSE)), "0 of 5 suspect labels")
  expect_equal(nrow(suspect_labels(fitter(data$x, data$y))), 0)
  expect_error(suspect_labels(fitter(data$x, given, tune = FALSE)), "tune = TRUE")
})
