# The imputer predicts each cell from the array's most variable genes, its predictors. It learns
# from about this many arrays at most, its basis, and keeps this many components.
basis_arrays <- 200
basis_rank <- 30

# A replicate would predict its partner too well.
choose_basis <- function(y, key, replicates) {
  ordered <- order(key)
  spread_by_class(ordered[!duplicated(replicates[ordered])], y, basis_arrays)
}

# Keeps the basis arrays' cells, since only this fit can clean them as if they were new.
add_imputer <- function(training) {
  genes <- n_genes(training$source)
  if (genes < 3) {
    return(training)
  }
  begin_stage(training$runner, "Learning to impute cells")
  rows <- choose_basis(training$y, training$key, training$replicates)
  # Among cells that are mostly zero, a residual says nothing about damage.
  imputed <- !(training$dataset$mostly_zero %||% is_mostly_zero(training$source, training$runner))
  predictors <- which(training$cell_model$misfit_weight > 0 & imputed)
  held <- new_held_cells(genes, length(rows), training$runner)
  fit <- cpp_fit_imputer(
    source_view(keep_samples(training$source, rows)), training$offsets[rows], training, held,
    predictors, min(basis_rank, length(rows), length(predictors)), training$beta, likeness(genes),
    training$runner
  )
  training$cell_model$baseline <- new_baseline(fit$diagnostics, held_out = imputed)
  if (imputed) {
    training$cell_model$imputer <- fit$imputer
    training$cell_model$basis <- fit$diagnostics[c(fingerprint, "misfit")]
  }
  c(training, list(basis = c(list(rows = rows, held = held), fit[c("diagnostics", "far")])))
}

# Room for cleaned cells, which is freed when the runner's caller returns.
new_held_cells <- function(genes, samples, runner) {
  free_on_exit(cpp_new_cells(genes, samples), runner$frame)
}

# Calls `fun(block)` on blocks of training samples: their `rows` and `held` cells.
walk_cleaned <- function(training, fun) {
  if (!is.null(training$basis)) {
    fun(training$basis)
  }
  genes <- seq_len(n_genes(training$source))
  map_rest(training, bounded = TRUE, function(view, rows) {
    held <- cpp_new_cells(length(genes), length(rows))
    on.exit(cpp_free_cells(held))
    cpp_clean_into(
      view, training$offsets[rows], training, held, genes, seq_along(rows), logical(length(rows)),
      training$runner
    )
    fun(list(rows = rows, held = held))
    NULL
  })
}

# Calls `fun(view, rows)` on blocks of the training samples outside the basis.
map_rest <- function(training, fun, bounded = FALSE) {
  rest <- setdiff(seq_along(training$y), training$basis$rows)
  if (length(rest) > 0) {
    source <- keep_samples(training$source, rest)
    map_blocks(source, "samples", training$runner, \(view, index) fun(view, rest[index]), bounded)
  }
}

# Cleans some `genes` of the samples outside the basis into their columns of `held`. Gives, over all
# samples and genes, `counts` of the cells, and the `far` ones in which to seek subgroups.
clean_rest <- function(training, held, genes) {
  searched <- searched_samples(training)
  blocks <- map_rest(training, function(view, rows) {
    found <- cpp_clean_into(
      view, training$offsets[rows], training, held, genes, rows, rows %in% searched, training$runner
    )
    c(found, list(rows = rows))
  })
  blocks <- c(blocks, list(training$basis))
  all <- function(part) do.call(c, lapply(blocks, `[[`, part))
  count <- function(kind) sum(vapply(blocks, function(block) sum(block$diagnostics[[kind]]), 1))
  list(
    counts = c(outlying = count("outlying"), present = count("present")),
    far = all("far")[match(searched, all("rows"))]
  )
}
