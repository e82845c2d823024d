#' A heat map of a model's best features
#'
#' Shows each cell in robust SDs from its gene's centre in training, after the model's transform and
#' offset but without any repair. Samples are in the order of their classes, and features in that of
#' the class in which they are highest.
#'
#' @inheritParams contributions
#' @param y The samples' classes: a vector, or the name of a column. By default the model's calls.
#' @param n How many features to show, from [top_features()].
#' @return A ggplot object.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' leukaemia <- example_leukaemia()
#' plot_signature(beta_nbc(leukaemia$x, leukaemia$y), leukaemia$x, leukaemia$y, n = 20)
#' @export
plot_signature <- function(fit, newdata, y = NULL, n = 25, assay = NULL, ids = NULL) {
  fit <- check_has_genes(prepare_model(fit))
  input <- map_features(fit, newdata, assay, ids)
  source <- input$source
  class <- if (is.null(y)) {
    call_samples(fit, assess_source(source, fit, NULL), source)$called
  } else {
    labels <- as_labels(new_labels(y, input, fit$levels))
    factor(labels, union(fit$levels, levels(labels)))
  }
  genes <- utils::head(ranking_of(fit)$genes, check_count(n))
  genes <- genes[order(max.col(fit$estimates$mean[genes, , drop = FALSE], "first"))]
  ordered <- order(class)
  z <- standard_cells(fit, keep_samples(source, ordered), genes)
  tiles <- list2DF(list(sample = c(col(z)), feature = c(row(z)), z = pmin(pmax(c(z), -3), 3)))
  bar <- list2DF(list(from = seq_along(ordered) - 0.5, class = class[ordered]))
  top <- -length(genes) / 40
  new_plot(tiles, .data$sample, .data$feature) +
    ggplot2::geom_tile(ggplot2::aes(fill = .data$z)) +
    ggplot2::geom_segment(
      ggplot2::aes(.data$from, top, xend = .data$from + 1, yend = top, colour = .data$class), bar,
      linewidth = 2.5
    ) +
    ggplot2::scale_fill_gradient2(
      low = "#35206E", high = "#8C510A", na.value = "grey60", limits = c(-3, 3)
    ) +
    class_colours(levels(class), na.value = "grey70") +
    named_rows(sample_labels(source)[ordered], ggplot2::scale_x_continuous) +
    named_rows(fit$features[genes], ggplot2::scale_y_reverse) +
    small_names(length(genes)) +
    (if (length(ordered) <= most_names) upright_names(length(ordered))) +
    ggplot2::theme(panel.grid = ggplot2::element_blank()) +
    ggplot2::labs(
      title = "Signature", x = "Sample", y = NULL, fill = "SDs",
      colour = if (is.null(y)) "Call" else "Class",
      caption = if (anyNA(z)) "Grey cells are missing."
    )
}

# Some of the scored genes by samples, uncleaned.
standard_cells <- function(fit, source, genes) {
  source <- keep_genes(source, fit$feature_map$read)
  places <- match(genes, fit$feature_map$read)
  range <- fit$cell_model$range[places, , drop = FALSE]
  cells <- read_aligned_values(fit, source, places, new_runner(NULL))
  (cells - range[, "centre"]) * range[, "precision"]
}
