# lintr cannot see generics that are registered only when their package loads.
# nolint start: object_name_linter.

#' Tidy summaries of a model
#'
#' Methods for the generics that broom and tidymodels use.
#'
#' @param x A model from [beta_nbc()] or [orkde_nb()].
#' @param newdata,new_data Samples to classify, under either name.
#' @param ... For `augment()`, arguments for [predict.sturdy_nb()]. Otherwise ignored.
#' @return A tibble, or a data frame if tibble is not installed. `tidy()` has a row for each
#'   `feature` and `class`, with the estimates of [coef()][coef.sturdy_nb]. `glance()` has one row.
#'   `augment()` adds `.pred_class` and a `.pred_<class>` for each probability to the columns of a
#'   data frame, or else to the samples' names.
#' @examplesIf requireNamespace("generics", quietly = TRUE)
#' fit <- beta_nbc(Species ~ ., data = iris)
#' generics::tidy(fit)
#' generics::glance(fit)
#' generics::augment(fit, iris[c(1, 71), ])
#' @exportS3Method generics::tidy
tidy.sturdy_nb <- function(x, ...) {
  estimates <- coef(x)
  features <- as.character(rownames(estimates$mean))
  if (!is.null(estimates$bandwidth)) {
    rows <- match_names(features, rownames(estimates$bandwidth), name_keys)
    estimates$bandwidth <- estimates$bandwidth[rows, , drop = FALSE]
  }
  keys <- list(
    feature = rep(features, length(x$levels)),
    class = rep(x$levels, each = length(features))
  )
  tidy_table(c(keys, lapply(estimates, as.vector)))
}

#' @rdname tidy.sturdy_nb
#' @exportS3Method generics::glance
glance.sturdy_nb <- function(x, ...) {
  x <- check_model(x, "x")
  tidy_table(list(
    model = class(x)[1],
    method = x$method,
    nobs = sum(x$counts),
    classes = length(x$levels),
    features = nrow(coef(x)$mean),
    outlying_share = x$outlying_share,
    suspect_labels = nrow(x$calibration$suspects) %||% NA_integer_,
    inner_accuracy = x$calibration$accuracy %||% NA_real_
  ))
}

#' @rdname tidy.sturdy_nb
#' @exportS3Method generics::augment
augment.sturdy_nb <- function(x, newdata = new_data, ..., new_data = NULL) {
  x <- check_model(x, "x")
  calls <- predict(x, newdata, ...)
  prob <- suppressWarnings(predict(x, newdata, type = "prob", ...), classes = "sturdybayes_warning")
  by_sample <- is.data.frame(newdata) && x$feature_map$genes_in_columns &&
    nrow(newdata) == length(calls)
  columns <- if (by_sample) {
    as.list(newdata)
  } else {
    list(sample = names(calls) %||% as.character(seq_along(calls)))
  }
  probabilities <- lapply(seq_along(x$levels), function(k) unname(prob[, k]))
  tidy_table(c(
    columns,
    list(.pred_class = unname(calls)),
    stats::setNames(probabilities, paste0(".pred_", x$levels))
  ))
}

# nolint end

tidy_table <- function(columns) {
  table <- list2DF(columns)
  if (requireNamespace("tibble", quietly = TRUE)) {
    tibble::as_tibble(table, .name_repair = "minimal")
  } else {
    table
  }
}
