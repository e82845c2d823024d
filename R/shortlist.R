# A rule needs only some hundreds of genes. So a large study is first cut to a shortlist, by two
# light passes over its non-zero cells, and the rest is fitted in memory.

# The brightest genes join the shortlist, to give each sample's offset or size factor.
shortlist_references <- 100

# A smaller study is worth a look only if most of its cells are zero.
may_shortlist <- function(dataset, settings, runner) {
  samples <- n_samples(dataset$source)
  settings$tune && (settings$choose || isTRUE(settings$count <= fewest_working_genes)) &&
    is.null(dataset$samples$batch) && n_genes(dataset$source) > 4 * working_genes(3 * samples) &&
    (samples > most_replicate_search ||
      samples > basis_arrays && is_mostly_zero(dataset$source, runner))
}

# As many genes as a sample has non-zero cells, but enough for a third of the working cells.
shortlist_room <- function(filled, samples) {
  floor(min(working_genes(samples), max(filled, working_genes(3 * samples))))
}

# Sums of the cells and counts of some kinds, for the `genes` and for the `samples`. A sample's key
# tells equal totals apart.
margin_sums <- function(source, runner) {
  sums <- function(kinds, count) matrix(0, length(kinds), count, dimnames = list(kinds, NULL))
  by_gene <- sums(c("sum", "squares", "non_zero", "missing"), n_genes(source))
  by_sample <- sums(c("total", "key", "negative", "fractional"), n_samples(source))
  salt <- (as.integer(as_labels(feature_labels(source))) * 0.6180339887) %% 1
  salt[is.na(salt)] <- 0
  walk_tiles(source, runner, function(view, samples, genes) {
    own <- cpp_margins(view, salt[genes], runner)
    over_bands <- function(sums, count) rowSums(matrix(sums, nrow(sums) * count))
    by_gene[, genes] <<- by_gene[, genes] + over_bands(own$genes, length(genes))
    by_sample[, samples] <<- by_sample[, samples] + over_bands(own$samples, length(samples))
  })
  list(genes = as.data.frame(t(by_gene)), samples = as.data.frame(t(by_sample)))
}

# A scale that is good enough for ranking: see src/core/classify/shortlist.h. Bounds limit what
# damage can do. Where most cells are zero, zero stays zero.
rough_scale <- function(margins, settings) {
  genes <- margins$genes
  totals <- margins$samples$total
  present <- pmax(length(totals) - genes$missing, 1)
  mean <- genes$sum / present
  sd <- sqrt(pmax(genes$squares / present - mean^2, 0))
  share <- function(kind) sum(margins$samples[[kind]]) / max(sum(genes$non_zero), 1)
  raw <- share("negative") <= thresholds$negative &&
    (share("fractional") < 0.5 || mean(mean > thresholds$large) >= thresholds$few)
  sparse <- sum(genes$non_zero) < sum(present) / 2
  aligned <- !identical(settings$normalize, "none")
  reach <- sd * if (raw || sparse) 4 else 1.5
  low <- if (raw) 0 else pmin(mean - reach, if (sparse) 0 else Inf)
  list(
    scale = if (raw && aligned) mean(totals) / pmax(totals, 1e-300) else 1 + 0 * totals,
    offset = (totals - mean(totals)) / length(mean) * (aligned && !raw && !sparse),
    bounds = rbind(low, pmax(mean + reach, if (raw || sparse) 0 else -Inf), mean), root = raw,
    zero_stays_zero = raw || sparse
  )
}

# Each gene's best rank among any class's markers. `sums` and `squares` are genes by classes.
marker_ranks <- function(sums, squares, sizes, shape, count) {
  seen <- sizes > 0
  each <- down_rows(1 / sizes[seen], nrow(sums))
  means <- sums[, seen, drop = FALSE] * each
  variances <- abs(squares[, seen, drop = FALSE] * each - means^2)
  pooled <- c(variances %*% proportions(sizes[seen]))
  least <- 0.01 * mean(pooled) + .Machine$double.xmin
  # A class's own variance counts too, or one cell of a small class would make a marker.
  evidence <- (means - rowMeans(means))^2 / (variances + pooled + least)
  if (shape) {
    evidence <- pmax(evidence, log((variances + least) / (pooled + least))^2 / 16)
  }
  ranks <- rep(Inf, nrow(sums))
  for (k in seq_len(ncol(evidence))) {
    own <- evidence[, k]
    best <- which(own >= -sort.int(-own, partial = count)[count])
    ranks[best] <- pmin(ranks[best], rank(-own[best]) + 1 / (2 + own[best]))
  }
  ranks
}

# Folds are dealt before the shortlist is known, so replicates are sought in the brightest genes.
bright_replicates <- function(dataset, bright, runner) {
  if (n_samples(dataset$source) > most_replicate_search) {
    return(seq_along(dataset$samples$label))
  }
  dataset$source <- source_view(keep_genes(dataset$source, bright[seq_len(replicate_genes)]))
  find_replicates(label_free_training(dataset, runner))
}

# The `dataset` of the shortlisted genes, and the `settings` for it; or NULL. These hold the
# `replicates`, the inner `folds`, and which genes are `eligible` without each fold: none is so on
# the strength of that fold's own labels.
shortlist_genes <- function(dataset, settings, runner) {
  begin_stage(runner, "Shortlisting genes")
  source <- dataset$source
  y <- dataset$samples$label
  margins <- margin_sums(source, runner)
  filled <- sum(margins$genes$non_zero + margins$genes$missing) / length(y)
  room <- shortlist_room(filled, length(y))
  if (n_genes(source) <= 4 * room) {
    return(NULL)
  }
  dataset$mostly_zero <- filled < thresholds$non_zero * n_genes(source)
  rough <- rough_scale(margins, settings)
  bright <- order(-margins$genes$non_zero, -margins$genes$sum)
  settings$replicates <- bright_replicates(dataset, bright, runner)
  together <- join_groups(settings$replicates, dataset$samples$group)
  folds <- inner_folds(y, margins$samples$total + 1e-7 * margins$samples$key, together)
  groups <- interaction(as.integer(y), folds[[1]])
  sums <- matrix(0, 2 * n_genes(source), nlevels(groups))
  walk_tiles(source, runner, skip_zeros = rough$zero_stays_zero, function(view, samples, genes) {
    rows <- c(rbind(2 * genes - 1, 2 * genes))
    sums[rows, ] <<- sums[rows, ] + cpp_group_sums(
      view, rough$scale[samples], rough$offset[samples], rough$bounds[, genes, drop = FALSE],
      rough$root, groups[samples], runner
    )
  })
  fold_of <- rep(seq_len(nlevels(folds[[1]])), each = nlevels(y))
  parts <- lapply(split(seq_along(fold_of), fold_of), function(own) sums[, own])
  total <- Reduce(`+`, parts)
  ranked <- Map(c(parts, 0), seq_len(length(parts) + 1), f = function(part, fold) {
    own <- total - part
    sizes <- tabulate(y[as.integer(folds[[1]]) != fold], nlevels(y))
    ranks <- marker_ranks(own[c(TRUE, FALSE), ], own[c(FALSE, TRUE), ], sizes, settings$shape, room)
    order(replace(ranks, settings$references, Inf))
  })
  # As deep as there is room for: deeper where the folds agree.
  depth <- max(sort(Reduce(pmin, lapply(ranked, order)))[room], settings$count)
  best <- lapply(ranked, utils::head, depth)
  genes <- c(unlist(best), bright[seq_len(shortlist_references)], settings$references)
  # Repeated names are told apart by their order, so they stay together.
  genes <- which(settings$names %in% settings$names[genes])
  dataset$feature_map$annotation <- lapply(dataset$feature_map$annotation, `[`, genes)
  dataset$feature_map$shortlist <- list(places = genes, of = n_genes(source))
  dataset$source <- keep_genes(source, genes)
  settings[c("names", "folds", "depth")] <- list(settings$names[genes], folds, depth)
  settings$references <- if (!is.null(settings$references)) match(settings$references, genes)
  settings$eligible <- lapply(best[seq_along(parts)], match, genes)
  list(dataset = dataset, settings = settings)
}
