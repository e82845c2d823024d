# The rule of the adaptive forms: a sum over cleaned cells, in standard units. A cell adds
# `value * slope - weight * level` to each class and, in a kernel rule, an entry of its gene's
# density table. Either part may be NULL.
new_cell_rule <- function(slope = NULL, level = NULL, tables = NULL) {
  new_rule(own_arguments(), c(if (!is.null(tables)) "sturdy_kernel", "sturdy_linear"))
}

#' @export
rule_scores.sturdy_linear <- function(rule, fit, view, by_gene, runner) {
  shift_scorer <- get_shift_scorer(fit)
  result <- cpp_score_arrays(view, fit, rule, shift_scorer, length(fit$levels), by_gene, runner)
  if (by_gene && length(fit$feature_map$scored) < n_genes(view)) {
    scored <- seq_len(n_genes(view)) %in% scored_places(fit)
    result$scores <- result$scores[, scored, drop = FALSE]
  }
  result
}

#' @export
rule_weights.sturdy_linear <- function(rule, fit) {
  range <- fit$cell_model$range
  live <- !is.na(range[, "precision"])
  weights <- rule$slope * replace(range[, "precision"], !live, 0)
  list(weights = weights, intercept = -colSums(weights * range[, "centre"] + rule$level * live))
}

learn_naive_rule <- function(training) {
  rule <- cpp_naive_rule(training$robust, training$cell_model$range)
  new_learned(new_cell_rule(rule$slope, rule$level), seq_along(rule$signal), rule$signal)
}

learn_linear <- function(decorrelate = NULL) {
  function(training, settings) {
    learn_averaged_rule(training, list(linear_learner(decorrelate, settings$shrinkage)), settings)
  }
}

# Decorrelating costs about this much for each sample: the set's size times the Gram matrix's.
most_decorrelation_work <- 1e6

# Ridges for decorrelating, as multiples of the mean eigenvalue that noise alone would have.
relative_ridges <- c(Inf, 1.5, 0.4, 0.05)

# Most studies are best served by a few hundred genes, and a ridge near 0.5. Small ones cannot tell,
# and keep this recipe; large ones overrule it.
size_prior <- function(size) exp(-0.25 * log(size / 200)^2)
ridge_prior <- function(ridge) exp(-0.25 * pmin(abs(log(ridge / 0.5)), 3)^2)

linear_learner <- function(decorrelate, shrinkage) {
  candidates <- function(sizes, samples) {
    ridges <- c(relative_ridges, if (samples > 5 * max(sizes)) 0.01)
    if (!is.null(decorrelate)) ridges <- 1
    # The largest set is tried a second time, without shrinkage.
    sets <- c(sizes, if (shrinkage > 0) max(sizes))
    size <- rep(sets, each = length(ridges))
    all <- list(
      size = size,
      decorrelate = (decorrelate %||% (1 / (1 + ridges * (1 + size / samples)))) + 0 * size,
      dense = rep(seq_along(sets) > length(sizes), each = length(ridges)),
      prior = size_prior(size) * ridge_prior(ridges)
    )
    work <- size * pmin(size, samples) * (all$decorrelate > 0)
    lapply(all, `[`, work <= most_decorrelation_work | length(ridges) == 1 & size == sizes[1])
  }
  new_learner("linear", FALSE, candidates, cpp_linear_scores, cpp_averaged_rule)
}
