# What cross_validate() and validate_model() return. `calls` has each one's sample as `test`, its
# `repetition`, `fold`, `prob` and class `called`.
new_assessment <- function(dataset, calls, positive, batches = NULL) {
  y <- dataset$samples$label
  ordered <- order(calls$repetition, calls$test)
  rows <- calls$test[ordered]
  prob <- lapply(seq_len(nlevels(y)), function(k) unname(calls$prob[ordered, k]))
  predictions <- list2DF(c(
    list(
      sample = sample_labels(dataset$source)[rows], repetition = calls$repetition[ordered],
      fold = calls$fold[ordered], truth = y[rows],
      predicted = factor(calls$called[ordered], levels(y))
    ),
    stats::setNames(prob, paste0("prob_", levels(y)))
  ))
  result <- list(
    predictions = predictions, metrics = NULL, batches = batches, positive = positive,
    groups = dataset$samples$group
  )
  class(result) <- "sturdy_cv"
  replace(result, "metrics", list(metrics_by_repeat(result, positive)))
}

metrics_by_repeat <- function(cv, positive) {
  calls <- cv$predictions
  prob <- cv_probabilities(cv)
  focus <- focus_classes(calls$truth, positive)
  do.call(rbind, lapply(unname(split(seq_len(nrow(calls)), calls$repetition)), function(own) {
    measure_calls(
      calls$truth[own], calls$predicted[own], prob[own, , drop = FALSE], focus, cv$groups,
      overlap = fold_overlap(max(calls$fold))
    )
  }))
}

check_positive <- function(positive, classes) {
  if (!is.null(positive)) check_choice(as.character(positive), classes, "positive")
}

cv_probabilities <- function(cv) {
  if (!inherits(cv, "sturdy_cv")) {
    abort("{.arg cv} must be the result of {.fn cross_validate} or {.fn validate_model}.")
  }
  classes <- levels(cv$predictions$truth)
  `colnames<-`(as.matrix(cv$predictions[paste0("prob_", classes)]), classes)
}

# Each sample counts once, shared among the calls that it got in the repeats.
confusion_matrix <- function(cv) {
  calls <- cv$predictions
  table(truth = calls$truth, call = calls$predicted, useNA = "ifany") / nrow(cv$metrics)
}

#' Describe a cross-validation or a validation
#'
#' `print()` gives the main measures with 95% intervals, averaged over any repeats. `summary()` adds
#' each class against the rest, and the confusion matrix. That counts each sample once: with
#' repeats, it is shared among the calls that it got.
#'
#' @param x,object The result of [cross_validate()] or [validate_model()].
#' @param ... Ignored.
#' @return `summary()` gives a list of the `description`; the `measures`, each with its `estimate`,
#'   `lower` and `upper`; the `classes`, with the [class_metrics()] of each; and the `confusion`.
#' @examples
#' set.seed(1)
#' summary(cross_validate(Species ~ ., data = iris))
#' @export
summary.sturdy_cv <- function(object, ...) {
  classes <- levels(object$predictions$truth)
  confusion <- confusion_matrix(object)
  own <- lapply(classes, function(class) colMeans(metrics_by_repeat(object, class)))
  own <- as.data.frame(do.call(rbind, own))
  own <- own[grep("^(sensitivity|specificity|ppv|npv|auc)", names(own))]
  parts <- list(
    description = describe_assessment(object), measures = main_measures(object),
    classes = cbind(class = classes, samples = round(unname(rowSums(confusion))), own),
    confusion = confusion
  )
  structure(parts, class = "summary.sturdy_cv")
}

#' @rdname summary.sturdy_cv
#' @export
print.sturdy_cv <- function(x, ...) {
  writeLines(describe_assessment(x))
  invisible(x)
}

#' @export
print.summary.sturdy_cv <- function(x, ...) {
  writeLines(c(x$description, "", "Each class against the rest:"))
  shown <- c("class", "samples", "sensitivity", "specificity", "ppv", "npv", "auc")
  print(x$classes[shown], digits = 3, row.names = FALSE)
  writeLines("")
  print(round(x$confusion, 1))
  invisible(x)
}

measure_labels <- c(
  accuracy = "Accuracy", balanced_accuracy = "Balanced accuracy", sensitivity = "Sensitivity",
  specificity = "Specificity", auc = "AUC", brier = "Brier score"
)

main_measures <- function(cv) {
  means <- colMeans(cv$metrics)
  ends <- c(estimate = "", lower = "_lower", upper = "_upper")
  columns <- lapply(ends, function(end) unname(means[paste0(names(measure_labels), end)]))
  list2DF(c(list(measure = names(measure_labels)), columns))
}

describe_assessment <- function(cv) {
  measures <- main_measures(cv)
  interval <- sprintf(" (95%% interval %.3f to %.3f)", measures$lower, measures$upper)
  values <- paste0(sprintf("%.3f", measures$estimate), ifelse(is.na(measures$lower), "", interval))
  classes <- levels(cv$predictions$truth)
  no_call <- mean(cv$metrics$no_call)
  facts <- c(
    `Positive class` = cv$positive %||% implied_positive(classes) %||%
      "each in turn; the measures are means",
    stats::setNames(values, measure_labels),
    `No call` = if (no_call > 0) sprintf("%.3g, counted as errors", no_call),
    `P-value` = sprintf("%.2g, from %s permutations", cv$p_value, big(length(cv$permuted)))
  )
  c(assessment_title(cv), sprintf("  %-18s %s", paste0(names(facts), ":"), facts))
}

assessment_title <- function(cv) {
  samples <- paste0(
    big(cv$metrics$n[1]), " samples",
    if (anyDuplicated(cv$groups)) sprintf(" in %s groups", big(length(unique(cv$groups))))
  )
  if (inherits(cv, "sturdy_validation")) {
    return(paste("Validation on", samples))
  }
  sprintf(
    "Cross-validation of %s: %d %s, %d time%s", samples, max(cv$predictions$fold),
    if (is.null(cv$batches)) "folds" else "batches, each left out in turn",
    nrow(cv$metrics), if (nrow(cv$metrics) > 1) "s" else ""
  )
}
