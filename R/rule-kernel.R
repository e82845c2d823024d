# Kernel densities as a part of new_cell_rule(). Its `tables` are:
# - `genes`, and for each a column of `lattice`: its first node and its step, in standard units;
# - `values`: the classes' log densities at each node, times the gene's `factor`;
# - `bandwidth`: classes by genes, in the data's units.

#' @export
rule_coef.sturdy_kernel <- function(rule, fit) {
  ordered <- order(rule$tables$genes)
  genes <- fit$feature_map$read[rule$tables$genes[ordered]]
  c(NextMethod(), list(bandwidth = feature_table(t(rule$tables$bandwidth)[ordered, ], fit, genes)))
}

# A gene without a table counts only in the linear part. Format 1 kept no `factor`.
#' @export
rule_densities.sturdy_kernel <- function(rule, fit, place, at) {
  tables <- rule$tables
  own <- match(scored_places(fit)[place], tables$genes)
  if (is.na(own) || is.null(tables$factor)) {
    return(NextMethod())
  }
  range <- fit$cell_model$range[tables$genes[own], ]
  lattice <- tables$lattice[, own] / range[["precision"]]
  logs <- matrix(tables$values[, own] / tables$factor[own], length(fit$levels))
  nodes <- range[["centre"]] + lattice[1] + lattice[2] * (seq_len(ncol(logs)) - 1)
  exp(apply(logs, 1, function(values) stats::approx(nodes, values, at, rule = 2)$y)) / lattice[2]
}

# Densities are fitted for at most this many genes when their number is tuned.
most_kernel_genes <- 500

# `cells` has the `value`, `weight`, `range` and `genes` of the tables to fit.
fit_tables <- function(cells, y, kernel, runner) {
  precision <- cells$range[, "precision"]
  # The lattice covers every cell that keeps any weight.
  ends <- cbind(-range_edge(cells$range, -4.5), range_edge(cells$range, 4.5))
  marked <- cbind(cells$markers$gene, 1 + (cells$markers$side > 0))
  ends[marked] <- pmax(ends[marked], cells$markers$side * cells$markers$limit)
  first <- -ends[, 1]
  step <- rowSums(ends) / (kernel$nodes - 1)
  lattice <- rbind(replace(first, is.na(precision), 0), replace(step, is.na(precision), 1))
  bandwidth <- class_bandwidths(kernel, cell_values(cells) / precision, y, cells$genes, precision)
  tables <- cpp_fit_tables(cells, y, lattice, kernel$nodes, bandwidth, kernel$options, runner)
  tables$bandwidth <- tables$bandwidth / rep(precision, each = nlevels(y))
  c(tables, list(lattice = lattice, genes = cells$genes, factor = rep(1, ncol(lattice))))
}

kernel_learner <- function(kernel) {
  best_tables <- function(set, count, runner) {
    fit_tables(pick_cells(set, set$genes[seq_len(count)]), set$y, kernel, runner)
  }
  candidates <- function(sizes, samples) {
    sizes <- sizes[sizes <= most_kernel_genes | sizes == sizes[1]]
    none <- numeric(length(sizes))
    list(size = sizes, decorrelate = none, dense = none > 0, prior = size_prior(sizes))
  }
  scores <- function(sets, candidates, runner) {
    lapply(sets, function(set) {
      tables <- best_tables(set, max(candidates$size), runner)
      cells <- pick_cells(set, set$genes[seq_along(tables$genes)], set$held_out)
      cpp_nested_scores(cells, tables, candidates$size, nlevels(set$y))
    })
  }
  rule <- function(set, candidates, runner) {
    tables <- best_tables(set, max(candidates$size), runner)
    # The sets are nested, so a gene counts in every candidate that reaches it.
    factor <- rep(rev(cumsum(rev(candidates$coefficient))), diff(c(0, candidates$size)))
    tables$values <- tables$values * rep(factor, each = nrow(tables$values))
    tables$factor <- factor
    signal <- replace(numeric(length(set$genes)), seq_along(factor), factor * tables$signal)
    list(tables = tables[names(tables) != "signal"], signal = signal)
  }
  new_learner("kernel", TRUE, candidates, scores, rule)
}

# Densities for every gene, a block at a time.
learn_all_tables <- function(training, kernel) {
  runner <- training$runner
  begin_stage(runner, "Fitting densities")
  blocks <- map_blocks(training$source, "genes", runner, bounded = TRUE, function(view, genes) {
    stages <- narrow_stages(training, genes)
    cells <- cpp_clean_cells(view, training$offsets, stages, seq_along(genes), runner)
    fit_tables(
      c(cells, list(genes = genes), stages$cell_model["range"]), training$y, kernel, runner
    )
  })
  tables <- join_blocks(blocks, cbind)
  rule <- new_cell_rule(tables = tables[names(tables) != "signal"])
  new_learned(rule, tables$genes, tables$signal)
}
