random_calls <- function(classes) {
  set.seed(1)
  truth <- factor(sample(letters[seq_len(classes)], 200, TRUE))
  prob <- proportions(matrix(sample(5, 200 * classes, TRUE), 200) + 2 * diag(classes)[truth, ], 1)
  colnames(prob) <- levels(truth)
  list(truth = truth, predicted = factor(levels(truth)[max.col(prob, "first")]), prob = prob)
}

test_that("the measures of calls agree with caret", {
  skip_if_not_installed("caret")
  ours <- c(
    "sensitivity",
    "specificity",
    "ppv",
    "npv",
    "prevalence",
    "detection_rate",
    "detection_prevalence"
  )
  for (classes in c(2, 4)) {
    calls <- random_calls(classes)
    peer <- caret::confusionMatrix(calls$predicted, calls$truth)
    found <- unlist(do.call(class_metrics, calls))
    expect_equal(found[ours], colMeans(rbind(peer$byClass))[c(1:4, 8:10)], ignore_attr = TRUE)
    expect_equal(found[["balanced_accuracy"]], mean(diag(peer$table) / colSums(peer$table)))
    expect_equal(
      found[c("accuracy", "accuracy_lower", "accuracy_upper")],
      peer$overall[c(1, 3, 4)],
      ignore_attr = TRUE
    )
  }
})

test_that("the areas agree with pROC, ties included", {
  skip_if_not_installed("pROC")
  calls <- random_calls(3)
  roc <- pROC::roc(calls$truth == "b", calls$prob[, "b"], direction = "<", quiet = TRUE)
  found <- class_metrics(calls$truth, prob = calls$prob[, 3:1], positive = "b")
  expect_equal(found$auc, as.numeric(pROC::auc(roc)))
  expect_equal(found$partial_auc, as.numeric(pROC::auc(roc, partial.auc = c(1, 0.8))))
})

test_that("MCC is a correlation, and the Brier score a squared error", {
  calls <- random_calls(2)
  found <- class_metrics(calls$truth, calls$predicted, calls$prob[, "b"], positive = "b")
  expect_equal(found$mcc, cor(as.integer(calls$truth), as.integer(calls$predicted)))
  expect_equal(found$brier, 2 * mean((calls$prob[, "b"] - (calls$truth == "b"))^2))
})

test_that("a missing call is an error, and bad input is refused", {
  found <- class_metrics(c("a", "a", "b", "b"), c("a", NA, "b", NA))
  expect_equal(
    unlist(found[c("accuracy", "sensitivity", "specificity", "no_call")]),
    c(0.5, 0.5, 0.5, 2),
    ignore_attr = TRUE
  )
  expect_error(class_metrics(1:3, 1:2), "length")
  expect_error(class_metrics(c("a", "b"), 1:2), "no class in common")
  expect_error(class_metrics(1:2, 1:2, positive = 3), "positive")
  expect_error(class_metrics(1:2, prob = c(2, 0)), "probabilities")
})
