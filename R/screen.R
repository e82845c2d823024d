# Tuning holds the cleaned cells of the best genes in memory, at 24 bytes a cell. A pass to choose
# them pays only if it saves a third.
working_cells <- 6e6
most_genes <- 5000
fewest_working_genes <- 600

working_genes <- function(samples) max(working_cells / samples, fewest_working_genes)

one_fold <- function(y) factor(integer(length(y)))

# Without folds, the ranges are those of the classes, and need no markers.
ranking_options <- function(training, settings) {
  list(shrinkage = settings$shrinkage, searched = settings$tune * n_genes(training$source))
}

candidate_genes <- function(training, settings) {
  settings$genes %||% setdiff(seq_len(n_genes(training$source)), settings$references)
}

# One pass over all cells: each gene's best rank in any fold's training set or on all samples.
best_ranks <- function(training, settings, shape) {
  y <- training$y
  fold <- training$folds[[1]] %||% one_fold(y)
  sums <- NULL
  walk_cleaned(training, function(block) {
    sums <<- cpp_sum_folds(block, y[block$rows], fold[block$rows], shape, sums, training$runner)
  })
  options <- ranking_options(training, settings)
  found <- cpp_screen_genes(sums, training$cell_model$range, y, fold, options, training$runner)
  rank_of <- function(scores) order(order(-replace(scores, settings$references, -Inf)))
  # A marker's outlying cells are not in the sums, so it is held on their strength too.
  by_evidence <- lapply(asplit(found$evidence, 2), \(own) replace(rank_of(own), own == 0, Inf))
  Reduce(pmin, c(lapply(asplit(found$relevance, 2), rank_of), by_evidence))
}

# The genes to hold, and how many of them a candidate may use. That many of each fold's best
# are all held, so no fold is offered a gene on the strength of its own held-out samples.
screen_genes <- function(training, settings, shape) {
  genes <- candidate_genes(training, settings)
  depth <- settings$count %||% min(length(genes), if (settings$choose) most_genes, settings$depth)
  room <- working_genes(length(training$y))
  if (length(genes) <= max(1.5 * room, depth) || length(training$y) <= basis_arrays ||
    !is.null(settings$eligible)) {
    return(list(genes = genes, depth = depth))
  }
  begin_stage(training$runner, "Ranking genes")
  ranks <- best_ranks(training, settings, shape)
  if (settings$choose) {
    depth <- min(depth, sort(ranks)[room + 1] - 1)
  }
  list(genes = which(ranks <= depth), depth = as.integer(depth))
}

# The screen's genes, their `held` cells and `range`; and, of all genes, `counts` of the cells and
# the `far` ones in which to seek subgroups.
hold_cells <- function(training, screen) {
  begin_stage(training$runner, "Cleaning the best genes")
  size <- c(length(screen$genes), length(training$y))
  whole <- size[1] == n_genes(training$source) && size[2] == length(training$basis$rows)
  held <- if (whole) training$basis$held else new_held_cells(size[1], size[2], training$runner)
  basis <- training$basis
  if (!whole && !is.null(basis)) {
    cpp_copy_cells(basis$held, screen$genes, held, basis$rows, training$runner)
  }
  found <- clean_rest(training, held, screen$genes)
  range <- training$cell_model$range[screen$genes, , drop = FALSE]
  c(screen, found, list(held = held, range = range))
}
