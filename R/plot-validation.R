#' Plot a cross-validation or a validation
#'
#' The ROC curve, the calibration of the probabilities, or the confusion matrix, from the held-out
#' predictions of all repeats together, in which each sample counts once. With more than two classes
#' there is a ROC curve for each against the rest, and calibration pools all classes' probabilities.
#'
#' @param x The result of [cross_validate()] or [validate_model()].
#' @param type `"roc"`, `"calibration"` or `"confusion"`.
#' @param positive The class to show; by default the positive one, or all of several.
#' @param ... Must be empty.
#' @return A ggplot object.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' cv <- cross_validate(Species ~ ., data = iris)
#' plot(cv)
#' plot(cv, "calibration")
#' plot(cv, "confusion")
#' @export
plot.sturdy_cv <- function(x, type = c("roc", "calibration", "confusion"), positive = NULL, ...) {
  check_dots_empty(...)
  prob <- cv_probabilities(x)
  classes <- colnames(prob)
  shown <- check_positive(positive, classes) %||% x$positive %||% implied_positive(classes) %||%
    classes
  truth <- x$predictions$truth
  called <- !is.na(prob[, 1])
  prob <- with_guesses(prob)[, match(shown, classes), drop = FALSE]
  switch(
    check_choice(type, c("roc", "calibration", "confusion")),
    roc = plot_roc(truth, prob),
    calibration = plot_calibration(truth[called], prob[called, , drop = FALSE], nrow(x$metrics)),
    confusion = plot_confusion(confusion_matrix(x))
  )
}

unit_square <- function() {
  list(
    ggplot2::geom_abline(colour = "grey70", linetype = 2),
    ggplot2::coord_equal(xlim = 0:1, ylim = 0:1)
  )
}

plot_roc <- function(truth, prob) {
  classes <- Filter(function(class) length(unique(truth == class)) == 2, colnames(prob))
  if (length(classes) == 0) {
    abort("A ROC curve needs samples both in and outside {listed(colnames(prob))}.")
  }
  curves <- lapply(classes, function(class) roc_points(truth == class, prob[, class]))
  areas <- vapply(curves, roc_area, 1, 1)
  labels <- sprintf("%s (%.2f)", shorten(classes, 21), areas)
  curves <- do.call(rbind, Map(cbind, curves, class = classes))
  new_plot(curves, .data$fpr, .data$tpr, colour = .data$class) +
    unit_square() +
    ggplot2::geom_path(linewidth = 0.8) +
    class_colours(levels(truth), breaks = classes, labels = labels) +
    ggplot2::labs(
      title = "ROC curve",
      x = "1 - specificity",
      y = "Sensitivity",
      colour = "Class (AUC)"
    )
}

# A sample counts once however often it was repeated, so that the intervals stay honest.
plot_calibration <- function(truth, prob, repeats) {
  happened <- as.vector(outer(as.character(truth), colnames(prob), `==`))
  bins <- if (length(truth) / repeats < 200) 5 else 10
  sums <- rowsum(
    cbind(1, as.vector(prob), happened),
    pmin(floor(as.vector(prob) * bins), bins - 1)
  ) /
    repeats
  count <- sums[, 1]
  hits <- sums[, 3]
  points <- data.frame(
    count = count,
    predicted = sums[, 2] / count,
    observed = hits / count,
    lower = stats::qbeta(0.025, hits, count - hits + 1),
    upper = stats::qbeta(0.975, hits + 1, count - hits)
  )
  new_plot(points, .data$predicted, .data$observed, ymin = .data$lower, ymax = .data$upper) +
    unit_square() +
    ggplot2::geom_pointrange(colour = safe_colours[["blue"]]) +
    ggplot2::labs(
      title = "Calibration",
      y = "Observed share, with 95% interval",
      x = if (ncol(prob) == 1) {
        paste("Probability of", shorten(colnames(prob)))
      } else {
        "Probability of a class"
      }
    )
}

plot_confusion <- function(counts) {
  cells <- as.data.frame(counts, responseName = "count")
  cells$share <- as.vector(counts / pmax(rowSums(counts), 1))
  new_plot(cells, .data$call, .data$truth, fill = .data$share) +
    ggplot2::geom_tile(colour = "grey85") +
    ggplot2::geom_text(
      ggplot2::aes(label = round(.data$count, 1)),
      colour = ifelse(cells$share > 0.6, "white", "black")
    ) +
    ggplot2::scale_fill_gradient(low = "white", high = safe_colours[["blue"]], limits = 0:1) +
    ggplot2::scale_x_discrete(
      labels = function(calls) replace(shorten(calls), is.na(calls), "(no call)"),
      expand = c(0, 0)
    ) +
    ggplot2::scale_y_discrete(labels = shorten, limits = rev, expand = c(0, 0)) +
    ggplot2::coord_equal() +
    slanted_labels() +
    ggplot2::labs(
      title = "Confusion matrix",
      x = "Call",
      y = "True class",
      fill = "Share of\nthe class"
    )
}
