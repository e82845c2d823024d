test_that("caret tunes both models, with probabilities and importance", {
  skip_if_not_installed("caret")
  for (name in names(fitters)) {
    set.seed(1)
    control <- caret::trainControl("cv", number = 3, classProbs = TRUE)
    model <- quietly(caret::train(
      Species ~ .,
      iris,
      method = caret_model(name),
      trControl = control
    ))
    expect_equal(nrow(model$results), 3)
    expect_gt(min(model$results$Accuracy), 0.9)
    expect_equal(rowSums(predict(model, iris, type = "prob")), rep(1, 150), ignore_attr = TRUE)
    expect_match(
      rownames(caret::varImp(model)$importance)[which.max(caret::varImp(model)$importance$Overall)],
      "Petal"
    )
  }
  grid <- data.frame(features = 2, decorrelate = 0, beta = 0.1)
  model <- caret::train(
    iris[1:4],
    iris$Species,
    caret_model(),
    tuneGrid = grid,
    trControl = caret::trainControl("none")
  )
  expect_equal(model$finalModel$beta, 0.1)
  expect_length(caret::predictors(model), 2)
})

test_that("the parsnip engines work in a workflow and in tune_grid()", {
  for (package in c("parsnip", "workflows", "recipes", "rsample", "tune")) {
    skip_if_not_installed(package)
  }
  recipe <- recipes::step_normalize(recipes::recipe(Species ~ ., iris), recipes::all_predictors())
  flow <- function(spec) workflows::workflow(recipe, spec)
  for (name in names(fitters)) {
    fitted <- parsnip::fit(flow(parsnip::set_engine(parsnip::naive_Bayes(), name)), iris)
    expected <- probs(fitters[[name]](Species ~ ., iris), iris)
    expect_equal(
      as.matrix(predict(fitted, iris, type = "prob")),
      expected,
      tolerance = 1e-5,
      ignore_attr = TRUE
    )
    expect_gt(mean(predict(fitted, iris)$.pred_class == iris$Species), 0.94)
  }
  set.seed(1)
  folds <- rsample::vfold_cv(iris, 3)
  specs <- list(
    features = parsnip::set_engine(parsnip::naive_Bayes(), "beta_nbc", features = tune::tune()),
    smoothness = parsnip::set_engine(parsnip::naive_Bayes(smoothness = tune::tune()), "orkde_nb")
  )
  for (parameter in names(specs)) {
    grid <- setNames(data.frame(c(1, 3)), parameter)
    metrics <- tune::collect_metrics(tune::tune_grid(flow(specs[[parameter]]), folds, grid = grid))
    expect_length(unique(metrics$mean[metrics$.metric == "brier_class"]), 2)
  }
})

test_that("the engines are registered when parsnip loads first, too", {
  skip_if_not_installed("parsnip")
  code <- "library(parsnip); library(sturdybayes); show_engines('naive_Bayes')"
  output <- system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(code)), stdout = TRUE)
  expect_match(output, "orkde_nb", all = FALSE)
})

test_both("tidy(), glance() and augment() describe the model", {
  skip_if_not_installed("generics")
  fit <- fitter(Species ~ ., iris)
  expect_equal(generics::tidy(fit)$mean, as.vector(coef(fit)$mean))
  expect_equal(generics::glance(fit)$nobs, 150)
  augmented <- generics::augment(fit, iris)
  expect_identical(augmented$.pred_class, predict(fit, iris))
  expect_identical(augmented$.pred_setosa, probs(fit, iris)[, "setosa"])
  expect_identical(generics::augment(fit, new_data = iris), augmented)
})

test_that("caret takes named labels, its bootstrap and the fitter's arguments", {
  skip_if_not_installed("caret")
  data <- tiny_study()
  train <- function(x, ...) {
    quietly(caret::train(
      x, setNames(data$y, rownames(x)), caret_model(), ...,
      tuneLength = 1, trControl = caret::trainControl(number = 5)
    ))
  }
  model <- train(data$x, features = 2, beta = 0.3, groups = rep(1:10, each = 2))
  expect_gt(model$results$Accuracy, 0.9)
  expect_equal(model$finalModel$beta, 0.3)
  expect_length(caret::predictors(model), 2)
  expect_lt(train(replace(data$x, row(data$x) %% 2 == 0, NA))$results$Accuracy, 0.85)
})

test_that("parsnip gets a probability for every level and every sample", {
  skip_if_not_installed("parsnip")
  spec <- parsnip::set_engine(parsnip::naive_Bayes(), "beta_nbc")
  fitted <- quietly(parsnip::fit(spec, Species ~ ., iris[1:100, ]))
  new <- rbind(iris[1, 1:4], NA)
  prob <- quietly(predict(fitted, new, type = "prob"))
  expect_named(prob, paste0(".pred_", levels(iris$Species)))
  expect_equal(unlist(prob[2, ], use.names = FALSE), c(0.5, 0.5, 0))
  expect_false(anyNA(quietly(predict(fitted, new))))
})
