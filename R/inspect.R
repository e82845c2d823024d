# What outliers() and repair_outliers() share.

# The data's `table` and `source`, and the `fit` that judges them: a model, or one of their own.
checked_input <- function(fit, newdata, assay, ids, notes, features_in, runner) {
  if (inherits(fit, "sturdy_nb") || !missing(newdata)) {
    fit <- check_has_genes(prepare_model(fit))
    input <- map_features(fit, newdata, assay, ids)
    check_size(input$source)
    return(c(input, list(fit = fit)))
  }
  table <- as_table(fit, assay, "x")
  table$rows <- isTRUE(table$rows) || check_choice(features_in, c("columns", "rows")) == "rows"
  for (arg in names(notes)) {
    table$aside <- c(table$aside, resolve_column(notes[[arg]], arg, table)$column)
  }
  source <- table_source(table, !table$rows)
  words <- Filter(function(j) is_words(.subset2(source$data, j)), source$text_columns)
  if (length(words) > 0) {
    inform("Left out columns of text: {listed(names(source$data)[words])}.")
    source <- keep_genes(source, which(!source$genes %in% words))
  }
  source <- check_no_text(source, "fit")
  check_size(source)
  if (n_samples(source) < smallest_class || n_genes(source) == 0) {
    abort(
      "A study needs at least {smallest_class} samples and a feature, but this has
      {n_samples(source)} and {n_genes(source)}."
    )
  }
  list(table = table, source = source, fit = fit_study(source, runner))
}

# What is found is held in memory.
check_size <- function(source) {
  check_limit(n_cells(source), "checked_cells", "cells", "Check the samples in several parts.")
}

# The stages of a tuned model that need no labels, as a model of one class that scores nothing.
fit_study <- function(source, runner) {
  y <- one_fold(source$samples)
  features <- feature_labels(source)
  source <- load_if_small(source, runner)
  dataset <- new_dataset(source, list(label = y), NULL, NULL)
  training <- label_free_training(dataset, runner)
  training$replicates <- find_replicates(training)
  training <- add_imputer(training)
  genes <- seq_len(n_genes(source))
  training$cell_model$baseline <- training$cell_model$baseline %||% own_baseline(training, genes)
  far <- clean_rest(training, new_held_cells(0, length(y), runner), integer())$far
  training$cell_model$subgroups <- find_subgroups(training, far)
  training$cell_model["alignment"] <- list(fit_training_alignment(training))
  c(training[c("normaliser", "cell_model")], list(
    method = "adaptive", levels = levels(y), features = features,
    feature_map = fit_feature_map(dataset, genes, genes, NULL), rule = new_cell_rule()
  ))
}

# The `moved` cells: the sample, gene, weight and replacement of each, and whether it is `shared`
# with a subgroup. Also the `cleaned` cells of the judge's genes at `keep`, and the `diagnostics`.
moved_cells <- function(judge, source, keep, runner) {
  source <- keep_genes(source, judge$genes)
  join_blocks(join = cbind, map_blocks(source, "samples", runner, bounded = TRUE, \(view, index) {
    found <- cpp_replacements(view, judge, keep, runner)
    found$moved$sample <- index[found$moved$sample]
    found$moved$gene <- judge$genes[found$moved$gene]
    found
  }))
}

# Samples are compared with each other in this many of the most variable genes.
compared_genes <- 500

# The samples' `flags`, `judged` diagnostics and cells, on the scale where each fits the `model`.
inspect_samples <- function(fit, source, runner) {
  result <- score_genes(fit, source, runner, FALSE)
  judge <- judging_stages(fit, source)
  range <- judge$cell_model$range
  range[is.na(source$genes[judge$genes]), "precision"] <- NA
  keep <- most_variable(range, compared_genes)
  found <- moved_cells(judge, source, keep, runner)
  c(found[c("moved", "cleaned")], result["judged"], list(
    flags = flag_samples(fit, source, result), model = judge$cell_model
  ))
}

# The position of each sample's duplicate, or NA. In a narrow table, rows may be alike by chance.
find_duplicates <- function(found, runner) {
  if (nrow(found$cleaned) <= thresholds$raw_width[1]) {
    return(rep(NA_integer_, ncol(found$cleaned)))
  }
  noise <- exp(found$model$baseline$misfit)
  share <- thresholds$duplicate * max(likeness(nrow(found$cleaned)), 0.001)
  partner <- cpp_find_duplicates(found$cleaned, share, noise, runner)
  replace(partner, partner == 0, NA)
}

# Each sample's first two principal components, and the share of the `variance` that each explains.
sample_map <- function(cleaned) {
  map <- matrix(0, ncol(cleaned), 2, dimnames = list(NULL, c("PC1", "PC2")))
  if (min(dim(cleaned)) < 1) {
    return(structure(map, variance = c(0, 0)))
  }
  cleaned <- cleaned - rowMeans(cleaned)
  basis <- cleaned[, spread_through(order(colSums(cleaned)), basis_arrays), drop = FALSE]
  axes <- cpp_leading_axes(basis, min(2, dim(basis)))
  map[, seq_len(ncol(axes))] <- crossprod(cleaned, axes)
  # A component's sign is arbitrary, so its longer tail is put on the right.
  map <- map * rep(ifelse(colSums(map^3) < 0, -1, 1), each = nrow(map))
  structure(map, variance = colSums(map^2) / max(sum(cleaned^2), .Machine$double.xmin))
}
