test_both("noise gives chance, since genes are chosen inside the folds", {
  accuracy <- over_seeds(4, function() {
    noise <- wide_study(features = 1000, markers = 0)
    cross_validate(noise$x, noise$y, fitter, features = 10)$metrics$accuracy
  })
  expect_lt(abs(accuracy - 0.5), 0.1)
})

test_that("each prediction is that of a fit without the sample's fold", {
  set.seed(1)
  cv <- cross_validate(Species ~ ., iris, repeats = 2, prior = 1:3)
  expect_equal(nrow(cv$metrics), 2)
  second <- cv$predictions[cv$predictions$repetition == 2, ]
  expect_equal(as.vector(table(second$fold, second$truth)), rep(10, 15))
  test <- second$fold == 3
  expected <- probs(beta_nbc(Species ~ ., iris[!test, ], prior = 1:3), iris[test, ])
  expect_equal(as.matrix(second[test, 6:8]), expected, ignore_attr = TRUE)
  expect_output(print(cv), "95% interval")
  wrapped <- withr::with_seed(
    1,
    cross_validate(iris, "Species", function(x, y) beta_nbc(x[, 4:1], y, prior = 1:3), repeats = 2)
  )
  expect_equal(wrapped, cv)
})

test_that("groups stay together, even when that leaves a class out", {
  set.seed(1)
  pairs <- cross_validate(
    cbind(iris, patient = rep(1:75, 2)),
    "Species",
    groups = "patient"
  )$predictions
  expect_equal(pairs$fold[1:75], pairs$fold[76:150])
  batch <- c(rep(1:3, length.out = 100), rep(3, 50))
  expect_warning(cv <- cross_validate(iris, "Species", groups = batch), "virginica")
  expect_equal(nrow(unique(cbind(batch, cv$predictions$fold))), 3)
  expect_equal(cv$predictions$prob_virginica[101:150], numeric(50))
})

test_that("a class of three can be cross-validated", {
  set.seed(1)
  data <- wide_study(c(20, 3), shift = 4)
  expect_gt(cross_validate(data$x, data$y)$metrics$accuracy, 0.9)
})

test_that("a threshold gives the wanted rate on fresh data", {
  rate <- function(class, ...) {
    over_seeds(10, function() {
      train <- wide_study(c(60, 60), 10, 4, 1)
      cut <- choose_threshold(cross_validate(train$x, train$y), "class2", ...)
      test <- wide_study(c(500, 500), 10, 4, 1)
      mean(
        probs(beta_nbc(train$x, train$y), test$x)[test$y == class, "class2"] >= cut,
        na.rm = TRUE
      )
    })
  }
  expect_lt(abs(rate("class2", sensitivity = 0.9) - 0.9), 0.05)
  expect_lt(abs(rate("class1", specificity = 0.8) - 0.2), 0.05)
  expect_error(choose_threshold(cross_validate(iris, "Species"), "setosa"), "either")
})

test_that("workers give the same results, and a failure names its fold", {
  skip_if_not_installed("BiocParallel")
  skip_on_os("windows")
  set.seed(1)
  data <- wide_study()
  fit <- beta_nbc(data$x, data$y)
  run <- function(back_end, ...) {
    withr::with_seed(1, cross_validate(data$x, data$y, BPPARAM = back_end, ...))
  }
  for (back_end in list(
    BiocParallel::SerialParam(),
    BiocParallel::MulticoreParam(2),
    BiocParallel::SnowParam(2)
  )) {
    expect_identical(run(back_end), run(NULL))
    expect_identical(scores(fit, data$x, BPPARAM = back_end), scores(fit, data$x))
    expect_error(run(back_end, features = "absent"), "fold 1 of repeat 1 failed.*absent")
  }
  die <- function(x, y) tools::pskill(Sys.getpid(), tools::SIGKILL)
  environment(die) <- globalenv()
  expect_error(run(BiocParallel::SnowParam(2), fitter = die), "worker failed during fold 1")
})

test_that("a user's fitter finds its workspace and follows the seed on every back end", {
  skip_if_not_installed("BiocParallel")
  skip_if_not_installed("foreach")
  assign("noise_level", 0.5, globalenv())
  withr::defer(rm("noise_level", envir = globalenv()))
  jittered <- function(x, y) beta_nbc(x + rnorm(length(x), sd = noise_level), y)
  environment(jittered) <- globalenv()
  run <- function(back_end, seed = 1) {
    withr::with_seed(seed, cross_validate(iris, "Species", jittered, BPPARAM = back_end))
  }
  foreach::registerDoSEQ()
  expect_identical(run(BiocParallel::SnowParam(2)), run(NULL))
  expect_identical(run(BiocParallel::DoparParam()), run(NULL))
  expect_false(identical(run(NULL, 2), run(NULL)))
})
