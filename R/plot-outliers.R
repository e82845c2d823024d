#' Plot outlying cells and samples
#'
#' * `"cells"` is a map of the outlying cells. With more than 300 features or samples, each tile
#'   shows the share among neighbouring ones.
#' * `"samples"` shows each sample's outlying share.
#' * `"typicality"` shows each sample's typicality, with its cut-off.
#' * `"map"` shows the cleaned samples on their first two principal components.
#'
#' Samples are coloured by the `y` and shaped by the `batch` that [outliers()] was given. Flagged
#' ones are ringed and named; with up to 60 samples, the second and third plots name all.
#'
#' @param x The result of [outliers()].
#' @param type `"cells"`, `"samples"`, `"typicality"` or `"map"`.
#' @param ... Must be empty.
#' @return A ggplot object.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' set.seed(1)
#' data <- simulate_expression(c(15, 15), features = 200, informative = 20)
#' found <- outliers(contaminate(data$x, share = 0.3, samples = 0.1), y = data$y)
#' plot(found)
#' plot(found, "samples")
#' plot(found, "typicality")
#' plot(found, "map")
#' @export
plot.sturdy_outliers <- function(x, type = c("cells", "samples", "typicality", "map"), ...) {
  check_dots_empty(...)
  switch(
    check_choice(type, c("cells", "samples", "typicality", "map")),
    cells = plot_cells(x),
    samples = plot_shares(x$samples),
    typicality = plot_typicality(x$samples),
    map = plot_map(x)
  )
}

plot_cells <- function(found) {
  steps <- ceiling(dim(found$cells) / 300)
  mean_rows <- function(x, step) {
    bin <- (seq_len(nrow(x)) - 1) %/% step
    rowsum(x, bin) / tabulate(bin + 1)
  }
  share <- t(mean_rows(t(mean_rows(found$cells + 0, steps[1])), steps[2]))
  tiles <- list2DF(list(
    sample = as.vector(row(share) - 0.5) * steps[1] + 0.5,
    feature = as.vector(col(share) - 0.5) * steps[2] + 0.5,
    share = as.vector(share)
  ))
  new_plot(tiles, .data$feature, .data$sample, fill = .data$share) +
    ggplot2::geom_tile(width = steps[2], height = steps[1], show.legend = any(steps > 1)) +
    ggplot2::scale_fill_gradient(
      low = "white",
      high = safe_colours[["red"]],
      limits = c(0, max(share, 0.1))
    ) +
    named_rows(colnames(found$cells), ggplot2::scale_x_continuous) +
    named_rows(found$samples$sample, ggplot2::scale_y_reverse, found$samples$flagged) +
    ggplot2::labs(title = "Outlying cells", x = "Feature", y = "Sample", fill = "Share") +
    ggplot2::theme(panel.grid = ggplot2::element_blank()) +
    small_names(nrow(found$cells)) +
    if (ncol(found$cells) <= most_names) upright_names(ncol(found$cells))
}

# Points at `x` and `y`, by class and batch, with a ring around each flagged one.
plot_samples <- function(samples, x, y) {
  samples[c("x", "y")] <- list(x, y)
  shapes <- c(16, 17, 15, 3, 4, 8, 0, 2, 5, 6, 7, 9:14, 18)
  marks <- ggplot2::aes(colour = .data$class, shape = .data$batch)
  shown <- c(!is.null(samples$class), nlevels(samples$batch) %in% seq_along(shapes))
  ring <- ggplot2::geom_point(
    ggplot2::aes(alpha = "Flagged"), samples[samples$flagged, ], shape = 1, size = 3.5
  )
  new_plot(samples, .data$x, .data$y) +
    ggplot2::geom_point(marks[shown], na.rm = TRUE) +
    (if (shown[1]) class_colours(levels(samples$class), name = "Class", na.value = "grey70")) +
    (if (shown[2]) ggplot2::scale_shape_manual("Batch", values = shapes, labels = shorten)) +
    if (any(samples$flagged)) list(ring, ggplot2::scale_alpha_manual(NULL, values = 1))
}

# A row for each sample, in the order of batch and class.
plot_rows <- function(samples, x) {
  ordered <- order(samples$batch %||% (0 * seq_along(x)), samples$class %||% seq_along(x))
  samples <- samples[ordered, ]
  # Where only the flagged rows are named, they get the room that a name needs.
  height <- 1 + samples$flagged * (length(x) > most_names) * length(x) / 25
  at <- cumsum(height) - (height - 1) / 2
  plot_samples(samples, x[ordered], at) +
    named_rows(samples$sample, ggplot2::scale_y_reverse, samples$flagged, at) +
    small_names(nrow(samples)) +
    ggplot2::labs(y = "Sample")
}

plot_shares <- function(samples) {
  plot_rows(samples, samples$outlying_share) +
    ggplot2::scale_x_continuous(labels = \(share) paste0(100 * share, "%"), limits = c(0, NA)) +
    ggplot2::labs(title = "Outlying cells in each sample", x = "Outlying share")
}

plot_typicality <- function(samples) {
  least <- 1e-6
  plot_rows(samples, pmax(samples$typicality, least)) +
    ggplot2::geom_vline(xintercept = least_typicality, colour = "grey40", linetype = 2) +
    ggplot2::scale_x_log10(labels = function(chance) sprintf("%g", chance)) +
    ggplot2::labs(
      title = "Typicality of each sample", x = "Chance of fitting this badly",
      caption = paste0(
        sprintf("The dashed line is the cut-off, %g.", least_typicality),
        if (any(samples$typicality < least)) sprintf(" Lower than %g is drawn there.", least)
      )
    )
}

plot_map <- function(found) {
  titles <- sprintf("Component %d (%s)", 1:2, percent(attr(found$map, "variance")))
  plot <- plot_samples(found$samples, found$map[, 1], found$map[, 2])
  plot +
    ggplot2::geom_text(
      ggplot2::aes(label = paste0("   ", shorten(.data$sample, 20), "   ")),
      plot$data[plot$data$flagged, ],
      hjust = "inward", size = 2.8, check_overlap = TRUE
    ) +
    ggplot2::labs(title = "Map of the samples", x = titles[1], y = titles[2])
}
