# Kernel densities that keep their points: the published form, and joint densities.
# - `densities`: one for each class, within each scored gene unless they are `joint`;
# - `bandwidth`: scored genes by classes, in the data's units.
new_density_rule <- function(densities, bandwidth, joint, method) {
  new_rule(own_arguments()[1:3], c(if (method == "adaptive") "sturdy_joint", "sturdy_density"))
}

#' @export
rule_scores.sturdy_density <- function(rule, fit, view, by_gene, runner) {
  plain <- uncleaned_cells(fit, view, runner)
  scores <- cpp_log_densities(t(plain$cells), rule$densities, length(fit$levels), by_gene, runner)
  list(scores = scores, diagnostics = plain$diagnostics)
}

# The floor is a hundredth of a wide Gaussian over the coordinates that are kept.
#' @export
rule_scores.sturdy_joint <- function(rule, fit, view, by_gene, runner) {
  cleaned <- cpp_clean_cells(view, NULL, fit, scored_places(fit), runner)
  cells <- cell_values(cleaned)
  logs <- cpp_log_densities(t(cells), rule$densities, length(fit$levels), FALSE, runner)
  floor <- log(0.01) + colSums(stats::dnorm(0, sd = 2, log = TRUE) - cells^2 / 8, na.rm = TRUE)
  scores <- pmax(logs, floor) + log1p(exp(-abs(logs - floor)))
  list(scores = scores, diagnostics = cleaned$diagnostics)
}

#' @export
rule_coef.sturdy_density <- function(rule, fit) {
  c(NextMethod(), list(bandwidth = feature_table(rule$bandwidth, fit, fit$feature_map$scored)))
}

# The other features are left missing, which integrates them out.
#' @export
rule_densities.sturdy_density <- function(rule, fit, place, at) {
  range <- fit$cell_model$range[scored_places(fit)[place], c("centre", "precision")]
  range <- if (fit$method == "adaptive") range else c(0, 1)
  points <- matrix(NA_real_, length(at), length(fit$feature_map$scored))
  points[, place] <- (at - range[1]) * range[2]
  logs <- cpp_log_densities(points, rule$densities, length(fit$levels), FALSE, new_runner(1))
  range[2] * exp(logs)
}

learn_densities <- function(training, settings) {
  y <- training$y
  kernel <- settings$kernel
  plain <- plain_cells(training, settings, shape = TRUE)
  adaptive <- settings$method == "adaptive"
  precision <- if (adaptive) training$cell_model$range[plain$genes, "precision"] else 1
  given <- class_bandwidths(kernel, plain$cells, y, plain$genes, precision)
  cells <- if (adaptive) completed_cells(training, plain$genes) else plain$cells
  begin_stage(training$runner, "Fitting densities")
  width <- if (kernel$joint) length(plain$genes) else 1
  densities <- cpp_fit_class_densities(cells, y, width, given, kernel$options, training$runner)
  if (kernel$joint && any(lengths(densities) == 0)) {
    abort(
      "A joint density needs complete samples, and class
      {listed(levels(y)[lengths(densities) == 0])} has none."
    )
  }
  used <- vapply(densities, function(density) density$bandwidth %||% NA_real_, numeric(width))
  used <- matrix(used, length(plain$genes), byrow = !kernel$joint) / precision
  rule <- new_density_rule(densities, used, kernel$joint, settings$method)
  new_learned(rule, plain$genes, plain$signal)
}

# Standardised cells, with each missing or outlying one at its class's centre, so that one bad
# cell does not cost a joint density the whole sample.
completed_cells <- function(training, genes) {
  range <- training$cell_model$range[genes, , drop = FALSE]
  cells <- cell_values(clean_genes(training, genes))
  centres <- (training$robust$centre[genes, training$y] - range[, "centre"]) * range[, "precision"]
  cells[is.na(cells)] <- centres[is.na(cells)]
  replace(cells, is.na(cells), 0)
}
