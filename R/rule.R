# A rule turns cells into log evidence. Each kind is an S3 class, in its own file `rule-*.R`, with
# these methods. `fit` is the model that holds it.

# The `scores` of a block of samples, in total or for each scored gene within each class, and
# their `diagnostics`.
rule_scores <- function(rule, fit, view, by_gene, runner) UseMethod("rule_scores")

# The `mean`, `sd` and any `bandwidth` of the scored features, as for coef().
rule_coef <- function(rule, fit) UseMethod("rule_coef")

# The `weights` and `intercept` for normalised cells, where the rule is linear.
rule_weights <- function(rule, fit) UseMethod("rule_weights")

# Each class's density at the points `at`, a column each, for the scored feature at `place`.
rule_densities <- function(rule, fit, place, at) UseMethod("rule_densities")

new_rule <- function(fields, class) structure(fields, class = c(class, "sturdy_rule"))

#' @export
rule_coef.sturdy_rule <- function(rule, fit) {
  scored <- fit$feature_map$scored
  lapply(fit$estimates, function(table) feature_table(table[scored, ], fit, scored))
}

#' @export
rule_densities.sturdy_rule <- function(rule, fit, place, at) {
  own <- lapply(rule_coef(rule, fit)[c("mean", "sd")], function(table) table[place, ])
  mapply(stats::dnorm, list(at), own$mean, own$sd)
}

feature_table <- function(values, fit, genes) {
  matrix(values, length(genes), length(fit$levels), FALSE, list(fit$features[genes], fit$levels))
}

# The places of the scored genes among those that the model reads.
scored_places <- function(fit) match(fit$feature_map$scored, fit$feature_map$read)

# For the published forms, which take cells as they come: the scored genes by samples.
uncleaned_cells <- function(fit, view, runner) {
  diagnostics <- cpp_clean_cells(view, NULL, fit, integer(), runner)$diagnostics
  cells <- normalised_cells(view, fit$normaliser, diagnostics$offset, scored_places(fit))
  list(cells = cells, diagnostics = diagnostics)
}

# For rules that hold all of their cells: the genes to score, their uncleaned cells, and how far
# apart the classes lie in each gene that is read.
plain_cells <- function(training, settings, shape = FALSE) {
  genes <- candidate_genes(training, settings)
  if (!is.null(settings$count)) {
    genes <- which(best_ranks(training, settings, shape) <= settings$count)
  }
  size <- length(genes) * as.double(length(training$y))
  check_limit(size, "memory_cells", "cells", "Choose fewer {.arg features}.")
  signal <- cpp_naive_rule(training$robust, training$cell_model$range)$signal
  signal <- replace(0 * signal, genes, signal[genes] + 1e-12)
  list(
    genes = genes,
    cells = normalised_cells(training$source, training$normaliser, training$offsets, genes),
    signal = signal[genes_to_read(training, settings, genes)]
  )
}
