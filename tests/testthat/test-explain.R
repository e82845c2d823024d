test_both("contributions add up to the scores", {
  set.seed(1)
  data <- wide_study(c(20, 20, 20))
  new <- replace(contaminate(data$x[1:9, ]), 2, NA)
  settings <- list(
    list(),
    list(tune = FALSE),
    list(features = 7, normalize = c("g100", "g200")),
    list(method = "published", features = 6)
  )
  for (options in settings) {
    fit <- do.call(fitter, c(data, options))
    parts <- contributions(fit, new)
    expect_equal(dim(parts), c(9, options$features %||% 300, 3))
    total <- apply(parts, c(1, 3), sum) + rep(attr(parts, "offset"), each = 9)
    expect_equal(total, scores(fit, new), tolerance = 1e-10)
  }
})

test_that("the linear rule gives the scores of samples without outlying cells", {
  set.seed(1)
  train <- wide_study(c(20, 20, 20))
  train$x[, 5] <- train$x[, 5] / 1000
  new <- (train$x + rowsum(train$x, train$y)[train$y, ] / 20) / 2
  settings <- list(
    list(),
    list(tune = FALSE),
    list(features = 10),
    list(features = 10, normalize = "g100"),
    list(features = 10, normalize = c("g100", "g101", "g102")),
    list(features = 10, method = "published", beta = 0)
  )
  for (options in settings) {
    fit <- do.call(beta_nbc, c(train, options))
    rule <- linear_rule(fit)
    genes <- new[, rownames(rule$weights)]
    whole <- rowSums(outliers(fit, genes)$cells) == 0
    expect_gt(sum(whole), 20)
    gap <- (genes %*% rule$weights + rep(rule$intercept, each = 60) - scores(fit, genes))[whole, ]
    expect_lt(max(abs(if (fit$method == "published") gap - gap[, 1] else gap)), 1e-9)
  }
  expect_error(linear_rule(orkde_nb(Species ~ ., iris)), "Only")
})

test_both("the best features are the markers, and stable", {
  set.seed(1)
  data <- wide_study(markers = 5, shift = 3)
  top <- top_features(fitter(data$x, data$y), 8)
  expect_named(top, c("feature", "score", "stability", "centre_class1", "centre_class2"))
  expect_setequal(top$feature[1:5], paste0("g", 1:5))
  expect_equal(top$stability[1:5], rep(1, 5))
  expect_lt(min(top$stability), 1)
  expect_false(is.unsorted(-top$score))
  expect_setequal(top_features(fitter(data$x, data$y, tune = FALSE), 5)$feature, paste0("g", 1:5))
})

test_both("a panel needs only its own genes and references", {
  set.seed(1)
  data <- wide_study()
  x <- data$x + rnorm(60)
  references <- paste0("g", 296:300)
  fit <- fitter(x, data$y, features = 10, normalize = references)
  genes <- rownames(coef(fit)$mean)
  expect_length(genes, 10)
  expect_setequal(top_features(fit, 50)$feature, genes)
  small <- x[, c(references, genes)]
  expect_silent(calls <- predict(fit, small + rnorm(60)))
  expect_gt(mean(calls == data$y), 0.9)
  expect_equal(scores(fit, small + rnorm(60)), scores(fit, x))
  expect_error(predict(fit, x[, genes]), "reference genes")
  expect_identical(
    rownames(coef(fitter(data$x, data$y, features = c("g3", "g9")))$mean),
    c("g3", "g9")
  )
})

test_both("a model describes itself in one screen, and admits to chance", {
  set.seed(1)
  data <- wide_study(rep(8, 12), shift = 3)
  text <- capture_output_lines(print(summary(fitter(data$x, data$y))))
  expect_lte(length(text), 30)
  expect_match(paste(text, collapse = " "), "inner +estimate")
  admits <- function() {
    any(grepl("no better than chance", capture_warnings(do.call(fitter, wide_study(markers = 0)))))
  }
  expect_gte(over_seeds(10, admits), 0.8)
})
