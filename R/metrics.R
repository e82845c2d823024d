#' Measures of a classifier's performance
#'
#' With two classes, or when `positive` is given, the measures from `sensitivity` to
#' `detection_prevalence`, `auc` and `partial_auc` are for the positive class against the rest.
#' Otherwise they are the mean over classes of each against the rest. `balanced_accuracy` is always
#' the mean recall: the share of each class that is called rightly, averaged over the classes. A
#' sample with no call counts as an error, and as a uniform guess where it has no probabilities.
#'
#' @param truth The true classes, matched to the calls by name where both have names.
#' @param predicted The calls. By default the most probable class in `prob`.
#' @param prob Probabilities, samples by classes with named columns; for two classes, a vector for
#'   the positive class will do.
#' @param positive The positive class. For two classes the default is the first level, as in caret.
#' @param level The coverage of the intervals: Clopper and Pearson's for shares, and DeLong's for
#'   the AUC, or a bound from the class sizes where the classes never overlap.
#' @param max_fpr The false positive rate up to which `partial_auc` is taken. The area is not
#'   rescaled, so it is at most `max_fpr`.
#' @param groups Samples that are not independent, such as a patient's arrays. They widen the
#'   intervals as far as they err together.
#' @return A data frame with one row: `n`, `no_call`, `accuracy`, `accuracy_lower`,
#'   `accuracy_upper`, `error_rate`, `sensitivity`, `specificity`, `ppv`, `npv`, `prevalence`,
#'   `detection_rate`, `detection_prevalence`, `balanced_accuracy`, `mcc` (Gorodkin's form for
#'   several classes), `auc`, `partial_auc` and `brier` (squared errors summed over all classes,
#'   from 0 to 2); then `_lower` and `_upper` for `sensitivity`, `specificity` and `auc`. A measure
#'   that is undefined, or that needs `prob` and lacks it, is `NA`.
#' @examples
#' fit <- beta_nbc(Species ~ ., data = iris)
#' class_metrics(iris$Species, predict(fit, iris), predict(fit, iris, type = "prob"))
#' @export
class_metrics <- function(truth, predicted = NULL, prob = NULL, positive = NULL, level = 0.95,
                          max_fpr = 0.2, groups = NULL) {
  check_number(level, 0, 1)
  check_number(max_fpr, 0, 1)
  if (!is.atomic(truth) || length(truth) == 0 || anyNA(truth)) {
    abort("{.arg truth} must be a vector of classes with none missing.")
  }
  given <- if (is.null(dim(prob))) names(prob) else own_row_names(prob)
  samples <- names(predicted) %||% given
  count <- NROW(predicted %||% prob %||% abort("Give {.arg predicted} or {.arg prob}."))
  truth <- as_labels(truth[pair_samples(names(truth), length(truth), samples, count, "truth")])
  if (!is.null(predicted) && !is.null(prob)) {
    rows <- pair_samples(given, NROW(prob), samples, count, "prob")
    prob <- if (is.null(dim(prob))) prob[rows] else prob[rows, , drop = FALSE]
  }
  if (!is.null(groups)) {
    groups <- groups[pair_samples(names(groups), length(groups), samples, count, "groups")]
    if (!is.atomic(groups) || anyNA(groups)) abort("{.arg groups} must have none missing.")
  }
  classes <- union(levels(truth), c(as.character(predicted[!is.na(predicted)]), colnames(prob)))
  truth <- factor(truth, classes)
  focus <- focus_classes(truth, check_positive(positive, classes))
  prob <- if (!is.null(prob)) check_probabilities(prob, truth, focus)
  predicted <- predicted %||% classes[max.col(prob, "first")]
  check_shared_classes(predicted, truth)
  measure_calls(truth, factor(predicted, classes), prob, focus, groups, level, max_fpr)
}

check_shared_classes <- function(predicted, truth) {
  present <- length(unique(truth))
  apart <- !all(is.na(predicted)) && !any(predicted %in% truth)
  if (apart && present > 1 && nlevels(truth) >= 2 * present) {
    abort("{.arg predicted} and {.arg truth} have no class in common.")
  }
}

# The classes that are each measured against the rest.
focus_classes <- function(truth, positive) {
  positive <- positive %||% implied_positive(levels(truth))
  which(if (is.null(positive)) tabulate(truth, nlevels(truth)) > 0 else levels(truth) == positive)
}

implied_positive <- function(classes) if (length(classes) == 2) classes[1]

measure_calls <- function(truth, predicted, prob, focus, groups, level = 0.95, max_fpr = 0.2,
                          overlap = 0) {
  ends <- \(name, values) stats::setNames(as.list(values), paste0(name, c("_lower", "_upper")))
  # Only for one class against the rest: a mean over classes is no binomial share.
  rate <- function(is_positive) {
    own <- which((as.integer(truth) == focus[1]) == is_positive & length(focus) == 1)
    hit <- (as.integer(predicted[own]) == focus[1]) == is_positive
    share_interval(hit %in% TRUE, groups[own], level, overlap)
  }
  prob <- if (!is.null(prob)) with_guesses(prob)
  ranking <- probability_metrics(truth, prob, focus, max_fpr)
  auc <- if (!is.null(prob)) auc_interval(ranking$auc, truth, prob, focus, groups, level, overlap)
  list2DF(c(
    call_metrics(truth, predicted, focus, groups, level, overlap), ranking,
    ends("sensitivity", rate(TRUE)), ends("specificity", rate(FALSE)),
    ends("auc", auc %||% c(NA_real_, NA_real_))
  ))
}

with_guesses <- function(prob) replace(prob, is.na(rowSums(prob))[row(prob)], 1 / ncol(prob))

check_probabilities <- function(prob, truth, focus) {
  classes <- levels(truth)
  if (is.data.frame(prob)) {
    prob <- as.matrix(prob)
  }
  if (
    !is.numeric(prob) ||
      NROW(prob) != length(truth) ||
      any(prob < 0 | prob > 1 + 1e-9, na.rm = TRUE)
  ) {
    abort(
      "{.arg prob} must hold probabilities, with a row for each of the {length(truth)} samples."
    )
  }
  if (is.null(dim(prob)) && length(classes) == 2) {
    return(cbind(prob, 1 - prob)[, c(focus, 3 - focus), drop = FALSE])
  }
  if (NCOL(prob) != length(classes)) {
    abort("{.arg prob} must have a column for each class: {listed(classes, 10)}.")
  }
  prob[, if (is.null(colnames(prob))) TRUE else match(classes, colnames(prob)), drop = FALSE]
}

mean_defined <- function(values) {
  if (any(is.finite(values))) mean(values[is.finite(values)]) else NA_real_
}

call_metrics <- function(truth, predicted, focus, groups, level, overlap) {
  n <- as.double(length(truth))
  count <- function(classes) as.double(tabulate(classes, nlevels(truth)))
  actual <- count(truth)
  called <- count(predicted)
  hits <- count(truth[which(truth == predicted)])
  right <- sum(hits)
  no_call <- count(truth[is.na(predicted)])
  rejections <- n - actual - (called - hits) - (sum(no_call) - no_call)
  against_rest <- list(
    sensitivity = hits / actual,
    specificity = rejections / (n - actual),
    ppv = hits / called,
    npv = rejections / (sum(called) - called),
    prevalence = actual / n,
    detection_rate = hits / n,
    detection_prevalence = called / n
  )
  spread <- sqrt((n^2 - sum(called^2) - sum(no_call)^2) * (n^2 - sum(actual^2)))
  interval <- share_interval((truth == predicted) %in% TRUE, groups, level, overlap)
  c(
    list(
      n = length(truth),
      no_call = sum(is.na(predicted)),
      accuracy = right / n,
      accuracy_lower = interval[1],
      accuracy_upper = interval[2],
      error_rate = 1 - right / n
    ),
    lapply(against_rest, function(values) mean_defined(values[focus])),
    list(
      balanced_accuracy = mean_defined(hits / actual),
      mcc = if (spread > 0) (right * n - sum(called * actual)) / spread else 0
    )
  )
}

# One point for each distinct score, from the strictest cut-off to the loosest.
roc_points <- function(is_positive, score) {
  ordered <- order(score, decreasing = TRUE)
  last <- !duplicated(score[ordered], fromLast = TRUE)
  list2DF(list(
    fpr = c(0, cumsum(!is_positive[ordered])[last]) / sum(!is_positive),
    tpr = c(0, cumsum(is_positive[ordered])[last]) / sum(is_positive)
  ))
}

roc_area <- function(roc, max_fpr) {
  from <- seq_len(nrow(roc) - 1)
  run <- diff(roc$fpr)
  width <- pmax(pmin(run, max_fpr - roc$fpr[from]), 0)
  sum(width * (roc$tpr[from] + diff(roc$tpr) * width / pmax(run, 1e-300) / 2))
}

probability_metrics <- function(truth, prob, focus, max_fpr) {
  if (is.null(prob)) {
    return(list(auc = NA_real_, partial_auc = NA_real_, brier = NA_real_))
  }
  curves <- lapply(focus, function(k) roc_points(as.integer(truth) == k, prob[, k]))
  list(
    auc = mean_defined(vapply(curves, roc_area, 1, 1)),
    partial_auc = mean_defined(vapply(curves, roc_area, 1, max_fpr)),
    brier = mean(rowSums((prob - (col(prob) == as.integer(truth)))^2))
  )
}
