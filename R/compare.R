#' Compare classifiers on the same folds
#'
#' Takes each sample's difference in being called rightly, so that what makes a sample hard for all
#' cancels. Folds share training samples, which makes the usual paired test too sure; the intervals
#' allow for that by Nadeau and Bengio's correction, and for any `groups`. Results of
#' [validate_model()] on the same samples can be compared too.
#'
#' The plot shows each accuracy with the interval of its difference from the first. If the names are
#' numbers, such as the sizes of panels, they are joined in a curve.
#'
#' @param ... Named results of [cross_validate()], or one list of them. Give the first as `folds` to
#'   the others. For `plot()`, it must be empty.
#' @param level The coverage of the intervals.
#' @return A data frame with a row for each result: `model`, `accuracy`, its `difference` from the
#'   first with the `lower` and `upper` ends of the interval, `balanced_accuracy`, `sensitivity`,
#'   `specificity`, `auc` and `brier`. `plot()` gives a ggplot object.
#' @references Nadeau and Bengio (2003). Inference for the Generalization Error.
#'   \doi{10.1023/A:1024068626366}
#' @examples
#' set.seed(1)
#' cv <- cross_validate(Species ~ ., data = iris)
#' nearest_mean <- function(x, y) {
#'   means <- rowsum(x, y) / tabulate(y)
#'   function(newdata) {
#'     proportions(apply(means, 1, function(mean) exp(-colSums((t(newdata) - mean)^2))), 1)
#'   }
#' }
#' compare_cv(ours = cv, rival = cross_validate(iris, "Species", nearest_mean, folds = cv))
#' @export
compare_cv <- function(..., level = 0.95) {
  check_number(level, 0, 1)
  results <- check_comparable(rlang::dots_list(..., .named = TRUE))
  first <- results[[1]]
  groups <- Reduce(join_groups, lapply(results, `[[`, "groups"), seq_len(first$metrics$n[1]))
  right <- lapply(results, function(cv) {
    calls <- cv$predictions
    matrix((calls$predicted == calls$truth) %in% TRUE, length(groups))
  })
  overlap <- fold_overlap(max(first$predictions$fold))
  ends <- vapply(right[-1], FUN.VALUE = numeric(2), function(own) {
    paired_interval(own - right[[1]], groups, level, overlap)
  })
  positive <- first$positive %||% implied_positive(levels(first$predictions$truth))
  means <- lapply(results, function(cv) colMeans(metrics_by_repeat(cv, positive)))
  measures <- lapply(stats::setNames(nm = names(measure_labels)), function(name) {
    unname(vapply(means, `[[`, 1, name))
  })
  comparison <- list2DF(c(
    list(model = names(results)), measures[1],
    list(
      difference = measures$accuracy - measures$accuracy[1],
      lower = c(0, unname(ends[1, ])), upper = c(0, unname(ends[2, ]))
    ),
    measures[-1]
  ))
  structure(comparison, class = c("sturdy_comparison", "data.frame"), level = level)
}

check_comparable <- function(results) {
  if (length(results) == 1 && is.list(results[[1]]) && !is.object(results[[1]])) {
    results <- results[[1]]
  }
  if (length(results) < 2 || !all(vapply(results, inherits, NA, "sturdy_cv"))) {
    abort("Give two or more results of {.fn cross_validate}, or one list of them.")
  }
  if (!rlang::is_named(results) || anyDuplicated(names(results))) {
    abort("Each result needs a name of its own.")
  }
  design <- lapply(results, function(cv) {
    lapply(cv$predictions[c("sample", "repetition", "fold", "truth")], as.character)
  })
  other <- names(results)[!vapply(design, identical, NA, design[[1]])]
  if (length(other) > 0) {
    abort(
      "{listed(other)} and {listed(names(results)[1])} differ in their samples, labels or folds.",
      "Give the first result as {.arg folds} to the others."
    )
  }
  results
}

#' @rdname compare_cv
#' @param x The result of `compare_cv()`.
#' @export
plot.sturdy_comparison <- function(x, ...) {
  check_dots_empty(...)
  sizes <- suppressWarnings(as.numeric(x$model))
  is_curve <- isTRUE(all(sizes > 0))
  base <- x$accuracy[1] - x$difference[1]
  points <- data.frame(
    place = if (is_curve) sizes else rev(seq_along(sizes)), accuracy = x$accuracy,
    lower = base + x$lower, upper = base + x$upper
  )
  scale <- if (is_curve) ggplot2::scale_x_log10 else ggplot2::scale_x_continuous
  new_plot(points, .data$place, .data$accuracy, ymin = .data$lower, ymax = .data$upper) +
    ggplot2::geom_hline(yintercept = base, colour = "grey70", linetype = 2) +
    (if (is_curve) ggplot2::geom_line(colour = safe_colours[["blue"]]) else ggplot2::coord_flip()) +
    ggplot2::geom_pointrange(colour = safe_colours[["blue"]]) +
    scale(breaks = points$place, labels = shorten(x$model), expand = ggplot2::expansion(0.15)) +
    ggplot2::labs(
      title = "Accuracy on the same samples", y = "Accuracy",
      x = if (is_curve) "Number of features",
      caption = sprintf(
        "Bars are %s intervals of the difference from the dashed line.", percent(attr(x, "level"))
      )
    )
}
