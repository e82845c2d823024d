# The cell model takes a normalised array to weighted cells in standard units.
# - `range`: a row for each gene, with the columns of src/core/cells/range.h.
# - `misfit_weight`: each gene's weight in a sample's misfit.
# - `imputer`: see imputer.R; or NULL.
# - `baseline`: what ordinary samples look like; see typicality.R.
# - `markers`: far cells that are evidence, as in src/core/cells/markers.h; or NULL.
# - `signal`: each gene's share in the rule; or NULL.
# - `censored`: see missing.R; or NULL.
# - `signatures` of the classes, `subgroups`, and the `basis` arrays' held-out misfit: see
#   signatures.R, subgroups.R and typicality.R; or NULL.
# - `alignment`: see preprocess-alignment.R; or NULL.
new_cell_model <- function(range, misfit_weight, imputer = NULL, baseline = NULL, markers = NULL,
                           signal = NULL, censored = NULL, signatures = NULL, subgroups = NULL,
                           basis = NULL, alignment = NULL) {
  own_arguments()
}

default_beta <- 0.2
# Misfit is measured over this many of the most variable genes.
misfit_genes <- 2000

# A range is known to within 4% from this many arrays.
most_range_samples <- 500

# With labels `y` these are the classes' estimates; with NULL, one step towards those of all
# samples. Each gene's `missing` cells are counted too.
robust_fit <- function(source, y, normaliser, offsets, beta, runner) {
  classes <- y %||% factor(integer(n_samples(source)))
  fit <- join_blocks(join = rbind, map_blocks(source, "genes", runner, function(view, genes) {
    own <- narrow_normaliser(normaliser, genes)
    cpp_robust_fit(view, own, offsets, classes, beta, !is.null(y), runner)
  }))
  c(fit, list(missing = sum(!is.na(classes)) - fit$present))
}

# The fit without labels of some `genes`. Once the samples have their order, a part of them will do,
# except for a gene that does not vary in that part.
pooled_fit <- function(training, genes, normaliser, beta) {
  all <- seq_along(training$y)
  fit_to <- function(rows, own) {
    source <- keep_genes(keep_samples(training$source, rows), genes[own])
    own <- narrow_normaliser(normaliser, genes[own])
    robust_fit(source, NULL, own, training$offsets[rows], beta, training$runner)
  }
  if (is.null(training$key) || length(all) <= most_range_samples) {
    return(fit_to(TRUE, TRUE))
  }
  fit <- fit_to(spread_by_class(order(training$key), training$y, most_range_samples), TRUE)
  flat <- which(fit$pooled == 0)
  if (length(flat) == 0) fit else Map(\(part, own) `[<-`(part, flat, , own), fit, fit_to(all, flat))
}

missing_shares <- function(robust) c(robust$missing / (robust$missing + robust$present))

# Subtracting offsets breaks ties, so their bound on the scale is kept from before.
fit_genes <- function(training, y, beta = training$beta) {
  begin_stage(training$runner, "Fitting genes")
  fit <- if (is.null(y)) {
    pooled_fit(training, seq_len(n_genes(training$source)), training$normaliser, beta)
  } else {
    robust_fit(training$source, y, training$normaliser, training$offsets, beta, training$runner)
  }
  if (!is.null(training$tie_floor)) {
    fit$floor <- pmax(fit$floor, training$tie_floor)
    fit$pooled <- pmax(fit$pooled, fit$floor)
    fit$scale <- pmax(fit$scale, as.vector(fit$floor))
  }
  fit
}

far_share <- function(robust) sum(robust$far) / max(sum(robust$present), 1)

# Adds the `cell_model`, its `beta`, and the `robust` fit behind it. Its ranges are those of the
# classes in `y`, which must be NULL if any sample is to be held out.
add_cell_model <- function(training, y, beta = NULL) {
  robust <- fit_genes(training, y, beta %||% default_beta)
  if (is.null(beta)) {
    # Heavier damage needs weights that fall faster, at some cost in efficiency.
    training$damage <- far_share(robust)
    beta <- default_beta * (1 + ramp(training$damage, thresholds$damage))
    if (beta > default_beta) robust <- fit_genes(training, y, beta)
  }
  shares <- if (is.null(y)) 1 else class_shares(y)
  range <- cpp_range(robust, shares, beta, likeness(nrow(robust$far)), training$runner)
  variable <- most_variable(range, misfit_genes)
  if (length(variable) == 0) {
    abort("No feature varies: all are constant or missing.")
  }
  cell_model <- new_cell_model(range, misfit_weights(range, variable))
  if (is.null(y)) cell_model["censored"] <- list(censored_values(robust))
  c(training, list(cell_model = cell_model, robust = robust, beta = beta))
}

# How far a table of this width is taken for expression values in common units, from 0 to 1.
likeness <- function(features) ramp(features, thresholds$like_width)

most_variable <- function(range, count) {
  precision <- range[, "precision"]
  if (sum(!is.na(precision)) <= count) {
    return(which(!is.na(precision), useNames = FALSE))
  }
  # The margin keeps genes of equal spread together whatever the rounding.
  which(precision <= sort.int(precision, partial = count)[count] * (1 + 1e-9))
}

# Residuals of genes in like units count in those units, so that variable genes count most.
misfit_weights <- function(range, genes) {
  typical <- range[genes, "typical"]
  replace(numeric(nrow(range)), genes, 1 / (typical + (typical == 0))^2)
}

# The values that lie `scales` above each gene's range or, if that is negative, below it.
range_edge <- function(range, scales) {
  side <- if (scales > 0) "high" else "low"
  range[, side] + scales / range[, paste0(side, "_precision")]
}

# The stages for some genes alone, which cannot impute. Without `align`, offsets must be given.
narrow_stages <- function(stages, genes, align = FALSE) {
  model <- stages$cell_model
  markers <- move_markers(model$markers, seq_len(nrow(model$range)), genes)
  model <- new_cell_model(
    model$range[genes, , drop = FALSE], model$misfit_weight[genes],
    markers = markers, censored = model$censored[genes]
  )
  list(normaliser = narrow_normaliser(stages$normaliser, genes, align), cell_model = model)
}

# The cleaned cells of the genes in `keep`, and the samples' diagnostics.
clean_cells <- function(source, offsets, stages, keep, runner) {
  join_blocks(join = cbind, map_blocks(source, "samples", runner, function(view, index) {
    cpp_clean_cells(view, offsets[index], stages, keep, runner)
  }))
}

# Cleans some genes of the training samples by their ranges alone.
clean_genes <- function(training, genes, keep = seq_along(genes)) {
  source <- keep_genes(training$source, genes)
  clean_cells(source, training$offsets, narrow_stages(training, genes), keep, training$runner)
}

# The cells that keep most of their weight; the others are NA.
cell_values <- function(cells) replace(cells$value / cells$weight, cells$weight < 0.5, NA)
