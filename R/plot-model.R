#' Plot a model's tuning, a feature, or the reasons for a call
#'
#' `plot()` shows the held-out loss against the number of genes, for each amount of decorrelation;
#' or, after [adapt_model()], the cohort's shift and its mix of classes.
#' `plot_feature()` shows the density that the model has for one feature in each class,
#' with the samples in `newdata` sized
#' by the weight of their cell. `plot_contributions()` shows the features that did most to decide
#' between one sample's two most probable classes.
#'
#' @param x,fit A model from [beta_nbc()] or [orkde_nb()]. `plot()` needs a tuned one.
#' @param ... Must be empty.
#' @return A ggplot object.
#' @examplesIf requireNamespace("ggplot2", quietly = TRUE)
#' fit <- beta_nbc(Species ~ ., data = iris)
#' plot(fit)
#' plot_feature(fit, contaminate(iris, 0.05), iris$Species, "Petal.Length")
#' plot_contributions(fit, iris, sample = 71)
#' @export
plot.sturdy_nb <- function(x, ...) {
  check_dots_empty(...)
  candidates <- tuned_results(check_has_genes(x))$candidates
  if (!is.null(x$adaptation)) {
    return(plot_adaptation(check_model(x, "x")))
  }
  # A set's amounts of decorrelation depend on its size, so they are shown by their order.
  sets <- paste(candidates$family, candidates$size, candidates$dense)
  step <- stats::ave(candidates$decorrelate, sets, FUN = rank)
  amounts <- paste(c("No", "Some", "More", "Strong", "Nearly full"), "decorrelation")
  kinds <- if (any(step > 1)) amounts[step] else paste("Decorrelation", candidates$decorrelate)
  kinds[candidates$family == "kernel"] <- "Kernel densities"
  candidates$kind <- factor(kinds, unique(kinds))
  new_plot(candidates, .data$size, .data$loss, colour = .data$kind) +
    (if (anyDuplicated(kinds[!candidates$dense])) {
      ggplot2::geom_line(data = candidates[!candidates$dense, ])
    }) +
    ggplot2::geom_point(ggplot2::aes(size = .data$share), shape = ifelse(candidates$dense, 1, 16)) +
    ggplot2::scale_x_log10(
      breaks = unique(candidates$size),
      guide = ggplot2::guide_axis(check.overlap = TRUE)
    ) +
    ggplot2::scale_size(range = c(1, 5)) +
    ggplot2::scale_colour_viridis_d(end = 0.9) +
    ggplot2::labs(
      title = "Inner cross-validation",
      x = "Number of genes",
      y = "Held-out log loss per sample",
      colour = NULL,
      size = "Share of the model",
      caption = if (any(candidates$dense)) "Open circles are rules without shrinkage."
    )
}

#' @rdname plot.sturdy_nb
#' @param newdata Samples, usually the training data, in any container.
#' @param y Their labels: a vector, or the name of a column.
#' @param feature The feature's name; by default the best one.
#' @param ids How to match features, as in [predict.sturdy_nb()].
#' @export
plot_feature <- function(fit, newdata, y, feature = top_features(fit, 1)$feature, ids = NULL) {
  fit <- prepare_model(fit)
  points <- feature_cells(fit, newdata, feature, y, ids = ids)
  points <- points[!is.na(points$value) & !is.na(points$class), ]
  if (nrow(points) == 0) {
    abort("{listed(feature)} has no value in any sample with a known label.")
  }
  curves <- class_curves(fit, feature)
  # Each class has its own strip below the axis, with points spread through it in a fixed way.
  strip <- max(curves$density) * min(0.12, 0.6 / length(fit$levels))
  points$height <- -strip *
    (as.integer(points$class) - 0.8 + 0.7 * ((seq_len(nrow(points)) * 0.618) %% 1))
  points$outlying <- points$weight < 0.5
  new_plot(curves, .data$value, .data$density, colour = .data$class) +
    ggplot2::geom_line(linewidth = 0.8) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$height, size = .data$weight),
      points[!points$outlying, ],
      alpha = 0.6
    ) +
    ggplot2::geom_point(
      ggplot2::aes(y = .data$height),
      points[points$outlying, ],
      shape = 4,
      show.legend = FALSE
    ) +
    ggplot2::scale_size(range = c(0.3, 1.8), limits = c(0.5, 1), breaks = c(0.5, 0.75, 1)) +
    (if (all(points$weight == 1 | points$outlying)) ggplot2::guides(size = "none")) +
    ggplot2::scale_y_continuous(breaks = function(limits) pretty(c(0, limits[2]))) +
    class_colours(fit$levels) +
    ggplot2::labs(
      title = shorten(feature, 60),
      x = "Value on the model's scale",
      y = "Density",
      colour = "Class",
      size = "Weight",
      caption = if (any(points$outlying)) "Crosses are cells with less than half of their weight."
    )
}

# The densities that the model itself uses.
class_curves <- function(fit, feature) {
  estimates <- coef(fit)
  place <- match(feature, rownames(estimates$mean))
  if (is.na(place) || !any(estimates$sd[place, ] > 0)) {
    abort("The model has no density for {listed(feature)}: it is constant or not in the panel.")
  }
  list2DF(join_blocks(lapply(which(!is.na(estimates$mean[place, ])), function(k) {
    value <- estimates$mean[place, k] + estimates$sd[place, k] * seq(-4, 4, length.out = 200)
    density <- rule_densities(fit$rule, fit, place, value)[, k]
    list(value = value, density = density, class = rep(fit$levels[k], 200))
  })))
}

#' @rdname plot.sturdy_nb
#' @param sample The name or position in `newdata` of the sample to explain.
#' @param n How many features to show.
#' @export
plot_contributions <- function(fit, newdata, sample = 1, n = 15, ids = NULL) {
  parts <- contributions(fit, newdata, samples = sample, ids = ids)
  if (dim(parts)[1] != 1) {
    abort("{.arg sample} must be one sample.")
  }
  if (anyNA(parts)) {
    abort("That sample gets no call, so there is nothing to explain.")
  }
  terms <- matrix(parts, dim(parts)[2])
  prob <- softmax(t(colSums(terms) + attr(parts, "offset")))[1, ]
  called <- call_classes(matrix(prob, 1, dimnames = list(NULL, fit$levels)), fit$cut_off)
  rivals <- unique(c(as.integer(called), order(-prob)))[1:2]
  odds <- terms[, rivals[1]] - terms[, rivals[2]]
  best <- utils::head(order(-abs(odds)), check_count(n))
  classes <- fit$levels[rivals]
  bars <- list2DF(list(
    row = seq_along(best),
    odds = odds[best],
    class = classes[1 + (odds[best] < 0)]
  ))
  new_plot(bars, .data$odds, .data$row, fill = .data$class) +
    ggplot2::geom_col(orientation = "y") +
    ggplot2::scale_y_reverse(breaks = bars$row, labels = shorten(dimnames(parts)[[2]][best])) +
    class_colours(fit$levels, "fill", breaks = classes) +
    ggplot2::theme(legend.position = "bottom", legend.direction = "vertical") +
    ggplot2::labs(
      title = sprintf(
        "%s\n%s, probability %.2f",
        shorten(dimnames(parts)[[1]] %||% paste("Sample", sample)),
        shorten(classes[1]),
        prob[rivals[1]]
      ),
      subtitle = if (length(odds) > length(best)) {
        sprintf(
          "The other %s features add %.2f.", big(length(odds) - length(best)), sum(odds[-best])
        )
      },
      x = paste("Log odds against", shorten(classes[2])),
      y = NULL,
      fill = "Speaks for"
    )
}
