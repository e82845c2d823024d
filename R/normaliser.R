# The normaliser takes a raw array to the scale of the model. It never sees labels.
# - `log`, `pseudocount`: whether that is log2(x / size_factor + pseudocount), or x - offset.
# - `counts`: whether the raw values are counts.
# - `logged`, `shifted`: 1 for each gene that is logged, or that the offset applies to, and 0 for
#   the others; NULL for all.
# - `reference`: a row for each gene, as in src/core/cells/offsets.h; NULL for no offsets.
# - `share`: how much of the offset is removed.
# - `optional`: whether a sample without any reference gene is taken to have no offset.
# - `negate`: whether the values are cycle thresholds, which are negated first.
new_normaliser <- function(log = FALSE, pseudocount = 0, counts = FALSE, logged = NULL,
                           shifted = NULL, reference = NULL, share = 1, optional = FALSE,
                           negate = FALSE) {
  own_arguments()
}

scale_fields <- c("log", "pseudocount", "counts", "negate")
reference_columns <- c("centre", "precision", "share", "lead")
most_leading_references <- 2000
most_panel_references <- 15

reference_genes <- function(normaliser) which(normaliser$reference[, "share"] > 0)

narrow_normaliser <- function(normaliser, genes, align = FALSE) {
  reference <- if (align) normaliser$reference[genes, , drop = FALSE]
  parts <- list(normaliser$logged[genes], normaliser$shifted[genes], reference)
  replace(normaliser, c("logged", "shifted", "reference"), parts)
}

# Genes by samples, uncleaned.
normalised_cells <- function(source, normaliser, offsets, genes) {
  view <- source_view(keep_genes(source, genes))
  cpp_read_cells(view, narrow_normaliser(normaliser, genes), offsets)
}

# Adds the normaliser's reference, the training samples' `offsets` and the genes' `tie_floor`.
add_offsets <- function(training, settings) {
  begin_stage(training$runner, "Aligning arrays")
  if (!is.null(training$offsets)) {
    return(training)
  }
  if (!is.null(settings$references)) {
    return(align_to(training, settings$references) %||%
      abort("The reference genes in {.arg normalize} are constant or missing."))
  }
  width <- if (training$normaliser$log) thresholds$raw_width else thresholds$like_width
  share <- (settings$normalize == "auto") * ramp(n_genes(training$source), width)
  if (share > 0) align_to(training, NULL, share) %||% training else training
}

# Aligns arrays to the `genes` given, or to all. NULL when none of them varies.
align_to <- function(training, genes, share = 1) {
  normaliser <- training$normaliser
  source <- training$source
  chosen <- genes %||% seq_len(n_genes(source))
  # Zeros say nothing about a ratio, so they get no pseudocount here.
  plain <- new_normaliser(normaliser$log, logged = normaliser$logged, negate = normaliser$negate)
  fit <- pooled_fit(replace(training, "offsets", list(NULL)), chosen, plain, default_beta)
  shifted <- normaliser$logged %||% rep(1, n_genes(source))
  usable <- as.vector(is.finite(fit$centre) & fit$pooled > 0 & shifted[chosen] > 0)
  if (!any(usable)) {
    return(NULL)
  }
  typical <- stats::median(fit$pooled[usable])
  if (is.null(genes)) {
    # A gene in much smaller units would drown in the error of the offsets.
    shifted <-
      shifted * as.vector(normaliser$counts | fit$pooled > typical / thresholds$unlike_units)
    # Ratios of genes that are mostly zero or missing are biased, so they are a last resort.
    usable <- usable & shifted > 0
    common <- usable & missing_shares(fit) <= 0.5
    if (sum(common) >= thresholds$raw_width[1]) usable <- common
    training$tie_floor <- training$tie_floor %||% if (any(fit$floor > 0)) fit$floor
  }
  # The floor keeps one very quiet gene from setting every offset.
  relative <- typical / pmax(fit$pooled[usable], typical)
  reference <- matrix(0, n_genes(source), 4, dimnames = list(NULL, reference_columns))
  chosen <- chosen[usable]
  reference[chosen, 1:3] <- c(fit$centre[usable], relative / typical, proportions(relative^2))
  # From dim to bright, so that an array's contrast does not move its offset.
  by_level <- chosen[order(fit$centre[usable], fit$pooled[usable])]
  reference[spread_through(by_level, most_leading_references), "lead"] <- 1
  shifted <- normaliser$shifted %||% if (any(shifted == 0)) shifted
  normaliser[c("shifted", "reference", "share")] <- list(shifted, reference, share)
  training$normaliser <- normaliser
  replace(training, "offsets", list(array_offsets(training)))
}

array_offsets <- function(training) {
  if (!is.null(training$normaliser$reference)) {
    genes <- reference_genes(training$normaliser)
    own <- narrow_normaliser(training$normaliser, genes, align = TRUE)
    source <- keep_genes(training$source, genes)
    unlist(map_blocks(source, "samples", training$runner, function(view, index) {
      cpp_array_offsets(view, own, training$runner)
    }))
  }
}

# A panel takes its offsets from the few genes that are steadiest once arrays are aligned. The mean
# deviation ranks them, since a robust scale would overlook a gene's outliers and subgroups.
add_panel_references <- function(training, settings) {
  normaliser <- training$normaliser
  genes <- setdiff(reference_genes(normaliser), settings$genes)
  count <- min(most_panel_references, length(genes) - (settings$count %||% 0))
  if (count < 1) {
    return(align_to(training, settings$genes, normaliser$share))
  }
  source <- keep_genes(training$source, genes)
  spread <- map_blocks(source, "genes", training$runner, bounded = TRUE, function(view, index) {
    plain <- replace(narrow_normaliser(normaliser, genes[index]), "pseudocount", 0)
    cells <- cpp_read_cells(view, plain, training$offsets)
    # A missing cell counts as the farthest, so that dim genes come last.
    gaps <- abs(cells - rowMeans(cells, na.rm = TRUE))
    rowMeans(replace(gaps, is.na(gaps), 1e6))
  })
  training$normaliser$optional <- !normaliser$counts
  align_to(training, sort(genes[order(unlist(spread))[seq_len(count)]]), normaliser$share)
}
