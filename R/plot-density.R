#' Plot a density, its bandwidth criterion, or a search
#'
#' `plot()` draws an [orkde()] fit in one or two dimensions, marking the points that lost more than
#' half of their weight. `plot_ccv()` draws the criteria of [ccv()] against the bandwidth; in
#' several dimensions, against a multiple of [bw_ccv()]. `plot_hho()` draws the best value after
#' each iteration of [hho()] or of the bandwidth search in [orkde()].
#'
#' @param x For `plot()`, a fit from [orkde()]. For `plot_ccv()`, data as for [ccv()]. For
#'   `plot_hho()`, the result of [hho()] or [orkde()].
#' @param ... Must be empty.
#' @return A ggplot object.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' plot(orkde(c(rnorm(300), runif(40, 6, 17))))
#' plot(orkde(faithful))
#' plot_ccv(faithful$eruptions)
#' plot_hho(hho(function(p) sum((p - 1)^2), c(-5, -5), c(5, 5), hawks = 10, iterations = 30))
#' @export
plot.orkde <- function(x, ...) {
  check_dots_empty(...)
  dimensions <- length(x$bandwidth)
  if (dimensions > 2) {
    abort("A density can be drawn in one or two dimensions, but this one has {dimensions}.")
  }
  statuses <- c("Kept", "Down-weighted")
  points <- data.frame(x = x$points[, 1], y = if (dimensions == 2) x$points[, 2] else 0)
  points$status <- statuses[1 + (x$point_factors < 0.5)]
  # The grid covers the kept points, so that a distant outlier does not blur it.
  axes <- lapply(seq_len(dimensions), function(j) {
    ends <- range(x$points[x$point_factors > 0, j]) + c(-3, 3) * x$bandwidth[[j]]
    seq(ends[1], ends[2], length.out = c(1000, 100)[dimensions])
  })
  grid <- stats::setNames(expand.grid(axes), c("x", "y")[seq_len(dimensions)])
  grid$density <- predict(x, unname(as.matrix(grid)))
  titles <- shorten(names(x$bandwidth) %||% c("x", "y"), 50)
  marks <- ggplot2::geom_point(
    ggplot2::aes(colour = .data$status, shape = .data$status),
    alpha = 0.6,
    size = c(3, 1)[dimensions]
  )
  new_plot(points, .data$x, .data$y) +
    marks +
    (if (dimensions == 1) {
      ggplot2::geom_line(ggplot2::aes(y = .data$density), grid, linewidth = 0.8)
    } else {
      ggplot2::geom_contour(
        ggplot2::aes(z = .data$density),
        grid,
        colour = "black",
        linewidth = 0.4
      )
    }) +
    class_colours(statuses) +
    ggplot2::scale_shape_manual(values = c(c(124, 16)[dimensions], 4), limits = statuses) +
    ggplot2::labs(
      title = "Robust kernel density",
      x = titles[1],
      y = if (dimensions == 1) "Density" else titles[2],
      colour = NULL,
      shape = NULL
    )
}

#' @rdname plot.orkde
#' @export
plot_ccv <- function(x) {
  best <- bw_ccv(x)
  unit <- if (length(best) == 1) unname(best) else 1
  curves <- expand.grid(
    multiple = 2^seq(-2, 2, by = 0.125),
    criterion = c("ccv", "ucv", "bcv", "bootstrap"),
    stringsAsFactors = FALSE
  )
  curves$value <- mapply(
    function(multiple, criterion) ccv(x, multiple * best, criterion),
    curves$multiple,
    curves$criterion
  )
  curves$value <- curves$value - stats::ave(curves$value, curves$criterion, FUN = min)
  new_plot(curves, unit * .data$multiple, .data$value, colour = .data$criterion) +
    ggplot2::geom_vline(xintercept = unit, colour = "grey50", linetype = 2) +
    ggplot2::geom_line(ggplot2::aes(linewidth = I(ifelse(.data$criterion == "ccv", 1.2, 0.5)))) +
    ggplot2::scale_x_log10() +
    class_colours(unique(curves$criterion)) +
    ggplot2::labs(
      title = "Complete cross-validation and its parts",
      y = "Criterion, less its minimum",
      colour = NULL,
      x = if (length(best) == 1) "Bandwidth" else "Multiple of the chosen bandwidths"
    )
}

#' @rdname plot.orkde
#' @export
plot_hho <- function(x) {
  if (!is.list(x) || length(x[["trace"]]) == 0) {
    abort("{.arg x} must come from {.fn hho}, or from {.fn orkde} with a searched bandwidth.")
  }
  new_plot(
    data.frame(iteration = seq_along(x$trace), value = x$trace),
    .data$iteration,
    .data$value
  ) +
    ggplot2::geom_step(colour = safe_colours[["blue"]], linewidth = 0.8) +
    (if (all(x$trace > 0) && x$trace[1] > 100 * min(x$trace)) ggplot2::scale_y_log10()) +
    ggplot2::labs(title = "Harris Hawks optimisation", x = "Iteration", y = "Best value")
}
