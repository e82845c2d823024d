#' Optimised robust kernel density estimate
#'
#' A weighted Gaussian kernel estimate, in one or several dimensions, whose weights come from
#' M-estimation in the kernel's feature space and whose bandwidth comes from [bw_ccv()].
#'
#' The published form puts the loss's cut-offs at the quartiles of the points' distances in that
#' space. With Hampel's loss it therefore always discards a quarter of the data, even clean data.
#' The adaptive form sets them by the density that the other points give a point, at twice the
#' bandwidth. Its weight falls from 1 to 0 between 15% and 6% of the median density, which clears
#' diffuse regions; a second round, between 8% and 3.2%, restores the tails of what survived. The
#' shares are lower in more dimensions. Huber's loss starts to fall at the same place, but only in
#' proportion. If over 5% of the weight is lost, the bandwidth is chosen again without it.
#'
#' No cut-off can tell scattered outliers from a true mode or tail that is as diffuse as they
#' are: both are removed. Use `loss = "none"` when such a part is real.
#'
#' Samples of more than 5,000 points are binned, in cells much narrower than the bandwidth in one
#' and two dimensions. In more, the cells widen until there are at most 10,000.
#'
#' @param x A numeric vector, or a matrix or data frame with a point in each row and at most 20
#'   columns.
#' @inheritParams orkde_nb
#' @inherit orkde_nb references
#' @return An object of class `orkde`, with its `bandwidth` and the search's `trace`. `predict()`
#'   gives its density at new points, and `weights()` each sample's weight; these sum to 1.
#'   It holds the values in `x`, so share it only as you would them.
#' @examples
#' set.seed(1)
#' x <- c(rnorm(300), runif(40, 6, 17))
#' fit <- orkde(x)
#' fit
#' predict(fit, c(0, 10))
#' sum(weights(fit)[301:340])
#' @export
orkde <- function(
  x,
  method = c("adaptive", "published"),
  loss = c("hampel", "huber", "none"),
  bandwidth = "ccv",
  adjust = 1,
  threads = NULL
) {
  method <- check_choice(method, c("adaptive", "published"))
  x <- check_sample(x)
  kernel <- kernel_settings(method, loss, bandwidth, adjust, colnames(x), NCOL(x))
  given <- kernel$given
  if (kernel$name %in% rules_of_thumb) {
    given <- adjust * apply(as.matrix(x), 2, rule_of_thumb, kernel$name)
  }
  fit <- cpp_fit_density(
    x,
    unname(given),
    kernel$options,
    new_runner(threads, "Fitting the density")
  )
  names(fit$bandwidth) <- colnames(x)
  about <- list(
    format_version = format_version,
    method = method,
    loss = kernel$loss,
    selector = kernel$name
  )
  structure(c(about, fit), class = "orkde")
}

#' @rdname orkde
#' @param object A fit from `orkde()`.
#' @param newdata Points, like `x`. Columns are matched by name when both sides have names.
#'   A point with a missing coordinate gives `NA`.
#' @param log Return the log density? It stays finite however far the point lies.
#' @param ... Must be empty.
#' @export
predict.orkde <- function(object, newdata, ..., log = FALSE, threads = NULL) {
  check_dots_empty(...)
  check_format(object)
  names <- names(object$bandwidth)
  dimensions <- length(object$bandwidth)
  if (is.null(dim(newdata)) && dimensions > 1) {
    newdata <- t(newdata)
  }
  if (!is.null(names) && !is.null(colnames(newdata))) {
    found <- match_names(names, colnames(newdata), name_keys)
    if (anyNA(found)) {
      abort("{.arg newdata} lacks the columns {listed(names[is.na(found)])}.")
    }
    newdata <- as.data.frame(newdata)[found]
  }
  points <- as.matrix(as_points(newdata, "newdata"))
  if (ncol(points) != dimensions) {
    abort("{.arg newdata} has {ncol(points)} column{?s}, but the density has {dimensions}.")
  }
  logs <- cpp_log_densities(points, list(object), 1L, FALSE, new_runner(threads))[, 1]
  logs[rowSums(is.infinite(points)) > 0] <- -Inf
  logs[rowSums(is.na(points)) > 0] <- NA
  if (check_flag(log)) logs else exp(logs)
}

#' @rdname orkde
#' @export
weights.orkde <- function(object, ...) {
  object$sample_weights
}

#' @export
print.orkde <- function(x, ...) {
  weights <- x$sample_weights
  writeLines(c(
    sprintf("Robust kernel density (%s form, loss: %s)", x$method, x$loss),
    sprintf(
      "  Points:    %s, %s with less than half of full weight",
      big(length(weights)),
      big(sum(weights < max(weights) / 2))
    ),
    sprintf("  Bandwidth: %s (%s)", toString(signif(x$bandwidth, 3)), x$selector)
  ))
  invisible(x)
}
