# The one maker of folds, inner and outer. It deals samples in the order of `key`, keeping classes
# balanced and groups whole.
make_folds <- function(y, key, count, groups = NULL) {
  # Classes are taken in an order that does not depend on their names.
  ordered <- order(stats::ave(key, y, FUN = min), y, key)
  fold <- integer(length(y))
  if (!anyDuplicated(groups)) {
    # Every class starts at the first fold where it can. A class that is the smaller one in a
    # fold's training set scores lower, which would put accuracy below chance.
    fits <- count <= max(tabulate(y))
    place <- if (fits) sequence(rle(as.integer(y[ordered]))$lengths) else seq_along(y)
    return(factor(replace(fold, ordered, (place - 1L) %% count + 1L)))
  }
  if (!can_hold_out(y, groups)) {
    abort("Only one class is left to train on. Each class must be in several groups.")
  }
  members <- split(ordered, match(groups[ordered], unique(groups[ordered])))
  held <- matrix(0, count, nlevels(y))
  for (rows in members[order(-lengths(members))]) {
    counts <- tabulate(y[rows], nlevels(y))
    chosen <- which.min(held %*% (counts + 1e-6))
    held[chosen, ] <- held[chosen, ] + counts
    fold[rows] <- chosen
  }
  factor(fold)
}

groups_by_class <- function(y, groups) lapply(split(groups, y), unique)

can_hold_out <- function(y, groups) {
  !is.null(groups) && sum(lengths(groups_by_class(y, groups)) > 1) > 1
}

# At most so many of `rows`, evenly spaced.
spread_through <- function(rows, most) {
  rows[unique(round(seq(1, length(rows), length.out = min(most, length(rows)))))]
}

# About so many of `rows` at most, spread evenly through each class, and enough of a rare one.
spread_by_class <- function(rows, y, most) {
  by_class <- lapply(split(rows, y[rows]), function(own) {
    spread_through(own, max(6, round(most * length(own) / length(rows))))
  })
  sort(unlist(by_class, use.names = FALSE))
}

# Joins two groupings: samples that share a group in either end up together.
join_groups <- function(first, second) {
  joined <- match(first, first)
  while (!is.null(second)) {
    wider <- stats::ave(stats::ave(joined, second, FUN = min), first, FUN = min)
    if (identical(wider, joined)) break
    joined <- wider
  }
  joined
}

content_keys <- function(source, runner) {
  Reduce(`+`, map_blocks(source, "genes", runner, \(view, genes) cpp_content_keys(view, runner)))
}

# A list of partitions. Small studies get two, since the luck of one would decide too much. Both
# follow the samples' ranks in their class, which a slight change of the data leaves alone.
inner_folds <- function(y, key, groups, batch = NULL) {
  scattered <- (stats::ave(key, y, FUN = rank) * 0.6180339887) %% 1 + 1e-9 * rank(key)
  keys <- list(key, scattered)[seq_len(1 + (length(y) <= 100))]
  # Half of a very large study is enough to tune on.
  count <- min(5, max(tabulate(y)), max(ceiling(8000 / length(y)), 2))
  partitions <- lapply(keys, make_folds, y = y, count = count, groups = groups)
  # One partition holds out whole batches, so that tuning prefers what holds across them.
  whole <- if (!is.null(batch)) join_groups(batch, groups)
  if (can_hold_out(y, whole) && all(lengths(groups_by_class(y, whole)) > 1)) {
    partitions[[2]] <- make_folds(y, key, count, whole)
  }
  partitions
}

# Finding replicates compares all pairs of samples.
most_replicate_search <- 2000
replicate_genes <- 500

# The same number for samples that are replicates of each other.
find_replicates <- function(training) {
  y <- training$y
  genes <- most_variable(training$cell_model$range, replicate_genes)
  if (length(genes) <= thresholds$raw_width[1] || length(y) > most_replicate_search) {
    return(seq_along(y))
  }
  # The fewer the genes, the closer a neighbour comes by chance.
  ratio <- thresholds$replicates * (100 * length(y))^(-2 / length(genes))
  found <- cpp_find_replicates(clean_genes(training, genes)$value, y, ratio, training$runner)
  # Where a class is one set, as triplicates of a cell line are, the likeness is the signal.
  alone <- lengths(groups_by_class(y, found))[y] == 1
  replace(found, alone, length(y) + which(alone))
}
