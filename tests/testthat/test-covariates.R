# Counts of uneven depth with no signal, beside an age that separates the classes by 4 SD.
age_study <- function(n = 30) {
  y <- gl(2, n, labels = c("young", "old"))
  means <- outer(2^runif(2 * n, -2, 2), 2^seq(2, 11, length.out = 300))
  counts <- matrix(rnbinom(length(means), mu = means, size = 8), 2 * n)
  data.frame(counts, age = rnorm(2 * n, c(40, 60)[y], 5), sex = c("f", "m"), class = y)
}

test_both("a covariate is not normalised with the counts", {
  error <- over_seeds(3, function() {
    fit <- quietly(fitter(age_study(), "class", covariates = c("age", "sex")))
    test <- age_study(200)
    error_rate(fit, list(x = test, y = test$class))
  })
  expect_lt(error, 0.05)
})

test_both("terms of a formula and sample annotation are covariates too", {
  set.seed(1)
  data <- age_study(15)
  fit <- quietly(fitter(data, "class", covariates = c("age", "sex")))
  expected <- scores(fit, data)
  expect_output(print(summary(fit)), "Covariates: age")
  expect_equal(scores(quietly(fitter(class ~ . + age + sex, data)), data), expected)
  expect_equal(scores(quietly(fitter(class ~ . + age + sex, data[30:1, ])), data), expected)
  expect_equal(scores(fit, data[7, ]), expected[7, , drop = FALSE], ignore_attr = TRUE)
  expect_named(quietly(fitter(class ~ X1 + X2 + sex, data))$covariates$terms, "sex")
  skip_if_not_installed("Biobase")
  cells <- t(as.matrix(data[1:300], rownames.force = TRUE))
  eset <- Biobase::ExpressionSet(cells, Biobase::AnnotatedDataFrame(data[301:303]))
  by_formula <- quietly(fitter(class ~ . + age + sex, eset))
  expect_equal(scores(by_formula, eset), expected, ignore_attr = TRUE)
})

test_that("untuned terms are those of naive Bayes", {
  set.seed(1)
  data <- age_study()[301:303]
  data$sex <- ifelse(runif(60) < c(0.2, 0.7)[data$class], "f", "m")
  fit <- beta_nbc(data, "class", covariates = c("age", "sex"), tune = FALSE)
  odds <- unname(contributions(fit, data)[, , "old"] - contributions(fit, data)[, , "young"])
  means <- tapply(data$age, data$class, mean)
  density <- function(k) dnorm(data$age, means[k], sigma(lm(age ~ class, data)), log = TRUE)
  expect_equal(odds[, 1], density(2) - density(1), tolerance = 0.1)
  shares <- proportions(table(data$sex, data$class) + 2 * c(proportions(table(data$sex))), 2)
  expect_equal(odds[, 2], unname(log(shares[data$sex, 2] / shares[data$sex, 1])))
})

test_that("covariates show in contributions() and linear_rule(), which add up to the scores", {
  data <- with(tiny_study(), data.frame(x, age = rnorm(20, c(50, 56)[y], 5), class = y))
  data$stage <- rep(c("I", "II", "III"), c(7, 8, 5))
  fit <- beta_nbc(class ~ . + age + stage, data)
  parts <- contributions(fit, data)
  expect_equal(tail(colnames(parts), 2), c("age", "stage"))
  total <- apply(parts, c(1, 3), sum) + rep(attr(parts, "offset"), each = 20)
  expect_equal(total, scores(fit, data))
  rule <- linear_rule(fit)
  x <- model.matrix(~ 0 + ., data[-7])[, rownames(rule$weights)]
  clean <- rowSums(outliers(fit, data)$cells) == 0
  expect_equal((x %*% rule$weights + rep(rule$intercept, each = 20))[clean, ], total[clean, ])
})

test_that("what is missing, unseen or wild drops out, and what is absent is an error", {
  set.seed(1)
  data <- age_study(15)
  data$age[1:2] <- c(NA, 999)
  data$sex[3] <- NA
  fit <- quietly(beta_nbc(class ~ . + age + sex, data))
  expect_gt(fit$calibration$accuracy, 0.85)
  expect_equal(unname(contributions(fit, data)[1:2, "age", ]), matrix(0, 2, 2))
  expect_warning(predict(fit, transform(data, sex = "x")), "\"sex\".*\"x\"")
  expect_equal(scores(fit, transform(data, sex = "x")), scores(fit, transform(data, sex = NA)))
  expect_false(anyNA(scores(fit, transform(data, age = NA))))
  expect_length(predict(fit, data[0, ]), 0)
  expect_error(predict(fit, data[1:300]), "\"age\", \"sex\"")
  expect_error(predict(fit, transform(data, age = "old")), "\"age\" must hold numbers")
  expect_error(beta_nbc(data, "class"), "`covariates`")
  expect_error(beta_nbc(data, "class", covariates = "weight"), "\"weight\"")
  expect_error(beta_nbc(data, "class", covariates = "class"), "holds the labels")
})

test_that("a covariate is not counted twice, and noise gives chance", {
  set.seed(1)
  y <- gl(2, 200)
  age <- rnorm(400, as.integer(y))
  copies <- beta_nbc(y ~ ., data.frame(y, a = age, b = age, c = age), covariates = letters[1:3])
  expect_lt(abs(sum(copies$covariates$weight) - 1), 0.3)
  accuracy <- over_seeds(10, function() {
    noise <- data.frame(matrix(sample(letters[1:3], 600, TRUE), 40))
    quietly(beta_nbc(noise, gl(2, 20), covariates = names(noise)))$calibration$accuracy
  })
  expect_lt(abs(accuracy - 0.5), 0.08)
})

test_both("a table of factors alone does as well as e1071", {
  skip_if_not_installed("mlbench")
  skip_if_not_installed("e1071")
  votes <- get(data("HouseVotes84", package = "mlbench", envir = environment()))
  set.seed(1)
  ours <- cross_validate(votes, "Class", fitter, covariates = names(votes)[-1])
  rival <- function(x, y) {
    fit <- e1071::naiveBayes(x, y)
    function(newdata) predict(fit, newdata, type = "raw")
  }
  theirs <- cross_validate(votes, "Class", rival, folds = ours, covariates = names(votes)[-1])
  expect_lt(compare_cv(ours, theirs)$difference[2], 0.01)
  fit <- fitter(reformulate(names(votes)[-1], "Class"), votes)
  expect_output(print(summary(fit)), "V4")
  expect_equal(dim(contributions(fit, votes[1:2, ])), c(2, 16, 2))
  expect_error(outliers(fit, votes), "covariates alone")
})
