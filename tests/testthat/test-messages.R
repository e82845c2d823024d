test_that("errors name the user's call, the cause and the remedy", {
  data <- tiny_study()
  x <- data$x
  y <- data$y
  fit <- beta_nbc(x, y)
  expect_snapshot(error = TRUE, {
    beta_nbc(x, y[-1])
    beta_nbc(x, y, featurs = 2)
    orkde_nb(x, y, features = c("g1", "{g9}"))
    beta_nbc(x, y, groups = y)
    beta_nbc(x - 8, y, transform = "log2")
    predict(beta_nbc(x, y, beta = -1), x)
    predict(fit, x[, 3:5])
    predict(fit, unname(x))
    top_features(x)
    cross_validate(x, y, features = 9)
  })
})

test_that("models and results print what was decided, and why", {
  set.seed(1)
  counts <- count_study()
  expect_snapshot({
    summary(beta_nbc(counts$x, counts$y, features = 5))
    orkde_nb(Species ~ ., iris, tune = FALSE)
    summary(beta_nbc(Species ~ ., iris, method = "published"))
    cross_validate(iris, "Species")
  })
  decisions <- summary(quietly(beta_nbc(counts$x, counts$y)))$decisions
  expect_equal(decisions$decision, c("Scale", "Offsets", "Beta", "Features", "Cells", "Labels"))
  expect_false(anyNA(decisions$reason))
})
