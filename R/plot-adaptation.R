plot_adaptation <- function(fit) {
  adaptation <- fit$adaptation
  panels <- c("Gene centres: training (x), cohort (y)", "Share of each class, with 90% interval")
  in_panel <- function(data, panel) cbind(data, panel = factor(panels[panel], panels))
  genes <- spread_through(which(!is.na(adaptation$centres[, "cohort"])), 2000)
  centres <- stats::setNames(as.data.frame(adaptation$centres[genes, , drop = FALSE]), c("x", "y"))
  mix <- in_panel(cbind(adaptation$mix, x = seq_along(fit$levels)), 2)
  frame <- data.frame(x = c(0.5, length(fit$levels) + 0.5), y = 0:1)
  # The second panel's classes are told by their colours, so only the first has an x axis.
  breaks <- function(limits) if (!isTRUE(all.equal(mean(limits), mean(frame$x)))) pretty(limits)
  new_plot(in_panel(centres, 1), .data$x, .data$y) +
    ggplot2::geom_point(size = 0.4, alpha = 0.4) +
    ggplot2::geom_pointrange(
      ggplot2::aes(y = .data$share, ymin = .data$lower, ymax = .data$upper, colour = .data$class),
      mix
    ) +
    ggplot2::geom_blank(data = in_panel(frame, 2)) +
    ggplot2::facet_wrap(~panel, scales = "free") +
    ggplot2::scale_x_continuous(breaks = breaks) +
    class_colours(fit$levels) +
    ggplot2::theme(legend.position = "bottom") +
    ggplot2::labs(
      title = sprintf("Adapted to %s samples", big(adaptation$samples)),
      subtitle = sprintf(
        "Genes shift by %.2g SDs, on %.2g times the scale", adaptation$shift, adaptation$scale
      ),
      x = NULL, y = NULL, colour = "Class"
    )
}
