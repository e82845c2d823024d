#' Validate a model on an independent cohort
#'
#' Calls each sample as [predict()][predict.sturdy_nb] does, by any cut-off from [set_threshold()],
#' and measures the calls against the labels. A sample without a call counts as an error, and one
#' without a label is left out with a message. For another laboratory's samples, validate the result
#' of [adapt_model()] too, and give it none of the labels that are used here.
#'
#' @param fit A model from [beta_nbc()] or [orkde_nb()].
#' @inheritParams predict.sturdy_nb
#' @param y The true classes: a vector, or the name of a column.
#' @param groups Samples that are not independent, such as a patient's arrays: a vector or the name
#'   of a column. The intervals allow for them.
#' @param positive The class that sensitivity and specificity refer to. By default it is that of the
#'   model's cut-off, or else as in [cross_validate()].
#' @return A list of class `sturdy_validation`, with the `predictions` and `metrics` of
#'   [cross_validate()] as if from one fold, and the same methods.
#' @seealso [summary.sturdy_cv()], [plot.sturdy_cv()], [compare_cv()]
#' @examples
#' leukaemia <- example_leukaemia()
#' train <- seq(1, 79, by = 2)
#' fit <- beta_nbc(leukaemia$x[train, ], leukaemia$y[train])
#' validate_model(fit, leukaemia$x[-train, ], leukaemia$y[-train])
#' @export
validate_model <- function(fit, newdata, y, ..., groups = NULL, positive = NULL, assay = NULL,
                           ids = NULL, threads = NULL, transform = c("auto", "ct", "none")) {
  check_dots_empty(...)
  fit <- prepare_model(fit, transform = transform)
  positive <- check_positive(positive %||% fit$cut_off$positive, fit$levels)
  input <- map_features(fit, newdata, assay, ids)
  if (missing(y)) {
    abort("{.arg y} is needed: the true classes, or the name of their column.")
  }
  samples <- list(label = known_labels(y, input, fit$levels))
  if (!is.null(groups)) {
    groups <- resolve_column(groups, "groups", input$table)$values
    samples$group <- per_sample(groups, input$source, "groups")
  }
  dataset <- without_unlabelled(new_dataset(input$source, samples, NULL, NULL))
  source <- dataset$source
  if (n_samples(source) == 0) {
    abort("No sample of {.arg newdata} has a label.")
  }
  result <- call_samples(fit, assess_source(source, fit, threads), source)
  report_samples(result, sample_labels(source))
  once <- rep(1L, n_samples(source))
  result[c("test", "repetition", "fold")] <- list(seq_along(once), once, once)
  validation <- new_assessment(dataset, result, positive)
  structure(validation, class = c("sturdy_validation", class(validation)))
}
