reasons <- function(...) with(quietly(outliers(...))$samples, setNames(reason, sample))

# Five samples share a fusion: 15 genes far up, and 30 more a little.
fusion_study <- function(carriers = 1:5) {
  data <- wide_study(c(40, 40), 1000, 30, 2)
  data$x <- raise(raise(data$x, carriers, 101:115, 7), carriers, 116:145, 2.5)
  data
}

test_both("cells that are far together are a subgroup, which a repair leaves alone", {
  set.seed(1)
  train <- fusion_study()
  fit <- fitter(train$x, train$y)
  new <- contaminate(fusion_study(7)$x, 0.02, c(8, 12), spread = 1)
  for (found in list(outliers(fit, train$x), outliers(train$x))) {
    expect_length(found$subgroups, 1)
    expect_setequal(found$subgroups[[1]]$samples, rownames(train$x)[1:5])
    expect_setequal(found$subgroups[[1]]$genes[1:15], colnames(train$x)[101:115])
    expect_lt(mean(found$cells[1:5, 101:145]), 0.02)
    expect_output(print(found), "Subgroups")
  }
  repaired <- repair_outliers(fit, new)
  spiked <- attr(new, "contaminated")
  expect_gt(median(repaired[7, 101:115]), 6)
  expect_equal(repair_outliers(fit, new[7, ]), repaired[7, ])
  expect_gt(mean((repaired != new)[spiked]), 0.98)
  lone <- replace(new[8, ], 101, 7)
  expect_lt(repair_outliers(fit, lone)[101], 2)
})

test_that("scattered damage, damaged arrays and a duplicate form no subgroup", {
  set.seed(1)
  x <- wide_study(c(40, 40), 1000)$x
  damaged <- list(x, contaminate(x, 0.01), contaminate(x, 0.1), contaminate(x, 0.3, samples = 0.25))
  for (cells in damaged) {
    expect_length(outliers(cells[c(1:80, 1), ])$subgroups, 0)
  }
})

test_that("a foreign array is flagged among the training arrays as it is when held out", {
  data <- example_leukaemia()
  held_out <- !is.na(reasons(beta_nbc(data$x, data$y), data$t_cell[1:6, ]))
  among <- vapply(1:6, FUN.VALUE = logical(2), function(i) {
    x <- rbind(data$x, data$t_cell[i, ])
    !is.na(c(reasons(beta_nbc(x, data$y[c(1:79, 2)]), round(x, 4))[80], reasons(x)[80]))
  })
  expect_gte(sum(held_out), 5)
  expect_true(all(rowSums(among == rep(held_out, each = 2)) >= 5))
})

test_that("each fault has its reason, with and without a model, and predict() agrees", {
  set.seed(1)
  data <- example_leukaemia()
  x <- data$x
  x[1, ] <- contaminate(x, 0.1)[1, ]
  x[2, 1:1000] <- NA
  x[3, ] <- 2^x[3, ]
  x[4, ] <- x[4, ] * log10(2)
  x[5, ] <- 7
  x[6, ] <- x[7, ] + rnorm(2000, 0.5, 0.05)
  expected <- c(
    "damaged cells", "mostly missing", "another scale", "another scale",
    "blank: every cell has one value", "a duplicate", "a duplicate"
  )
  fit <- beta_nbc(data$x[-(1:20), ], data$y[-(1:20)])
  for (found in list(outliers(x), outliers(fit, x), outliers(quietly(beta_nbc(x, data$y)), x))) {
    expect_equal(found$samples$reason[1:7], expected)
    expect_equal(found$samples$duplicate_of[5:7], rownames(x)[c(NA, 7, 6)])
    expect_lt(mean(found$samples$flagged[-(1:7)]), 0.05)
    expect_lt(max(found$samples$outlying_share[3:4]), 0.1)
  }
  expect_warning(
    predict(fit, x[c(1:4, 8), ]),
    "4 samples are unlike.*another scale \\(2\\); damaged cells \\(1\\); mostly missing \\(1\\)"
  )
  alone <- vapply(1:5, function(i) reasons(fit, x[i, ]), "")
  expect_equal(alone, expected[1:5])
})

test_that("a shallow library is told from logged counts", {
  set.seed(1)
  data <- count_study()
  x <- data$x
  x[1, ] <- rmultinom(1, 150, x[1, ])
  expect_equal(unname(reasons(x)[1]), "too shallow")
  x[2, ] <- log2(x[2, ] + 1)
  found <- reasons(quietly(beta_nbc(data$x[-(1:3), ], data$y[-(1:3)])), x[1:3, ])
  expect_equal(unname(found), c("too shallow", "another scale", NA))
})

test_both("a repair refuses another scale", {
  data <- example_leukaemia()
  fit <- fitter(data$x, data$y)
  expect_error(repair_outliers(fit, 2^data$x[1:3, ]), "another scale")
  x <- rbind(raw = 2^data$x[1, ], spiked = replace(data$x[2, ], 1, 50))
  expect_warning(repaired <- repair_outliers(fit, x), "\"raw\"")
  expect_identical(repaired[1, ], x[1, ])
  expect_lt(repaired[2, 1], 15)
})

test_both("a sample of an unseen class is flagged", {
  set.seed(1)
  shape <- function(x, y) class_markers(x, y, 15)
  train <- draw_case(c(20, 20, 20), 3000, shape)
  test <- draw_case(c(30, 30, 30, 30), 3000, shape)
  fit <- fitter(train$x, train$y)
  found <- reasons(fit, test$x)
  expect_gt(mean(grepl("fits no class", found[91:120])), 0.9)
  expect_lt(mean(!is.na(found[1:90])), 0.05)
  expect_silent(predict(fit, test$x[1:90, ]))
  expect_warning(predict(fit, test$x[91:120, ]), "fits no class")
})

test_that("a study is checked in any container, whatever the order of its samples", {
  set.seed(1)
  x <- contaminate(fusion_study()$x, 0.3, samples = 0.05)
  found <- outliers(x)
  expect_equal(outliers(x[80:1, ])$samples[80:1, ], found$samples, ignore_attr = TRUE)
  expect_equal(outliers(t(x), features_in = "rows"), found)
  expect_equal(outliers(Matrix::Matrix(x, sparse = TRUE)), found)
  frame <- data.frame(x, site = c("north", "south"), batch = 1:4)
  expect_message(by_frame <- outliers(frame, batch = "batch"), "\"site\"")
  expect_equal(by_frame$samples[names(found$samples)], found$samples)
  expect_lt(max(abs(repair_outliers(x)[, -(101:145)])), 6)
  expect_error(outliers(x[1:2, ]), "at least 3 samples")
  expect_silent(predict(beta_nbc(iris, "Species"), iris))
})

test_that("the map is that of prcomp()", {
  set.seed(1)
  cells <- matrix(rnorm(600), 30)
  map <- sample_map(cells)
  expected <- prcomp(t(cells))
  expect_equal(abs(map), abs(expected$x[, 1:2]), ignore_attr = TRUE)
  expect_equal(attr(map, "variance"), proportions(expected$sdev^2)[1:2], ignore_attr = TRUE)
})

test_that("unlogged ratios are on another scale, but ratios plus a constant are not", {
  set.seed(1)
  data <- wide_study(features = 1000)
  x <- 0.7 * data$x
  found <- reasons(beta_nbc(x[-(1:3), ], data$y[-(1:3)]), rbind(2^x[1, ], x[2, ] + 8, x[3, ]))
  expect_equal(unname(found), c("another scale", NA, NA))
})
