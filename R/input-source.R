# A source is the user's cells, untouched, with the positions and names of the samples and genes
# in use. `data` is a matrix, a list of columns, a sparse matrix, its dense copy in the core, or a
# DelayedArray. It may also carry `covariates`: see input-covariates.R.
new_source <- function(data, genes_in_columns, size = dim(data), names = dimnames(data)) {
  margins <- if (genes_in_columns) 1:2 else 2:1
  check_limit(prod(size), "cells", "cells")
  list(
    data = data,
    genes_in_columns = genes_in_columns,
    samples = seq_len(size[margins[1]]),
    genes = seq_len(size[margins[2]]),
    sample_names = names[[margins[1]]],
    feature_names = names[[margins[2]]]
  )
}

n_samples <- function(source) length(source$samples)
n_genes <- function(source) length(source$genes)
n_cells <- function(source) as.double(n_samples(source)) * n_genes(source)

keep_samples <- function(source, index) {
  source$samples <- source$samples[index]
  source$sample_names <- source$sample_names[index]
  if (!is.null(source$covariates)) source$covariates <- lapply(source$covariates, `[`, index)
  source
}

# An NA in `index` is a gene whose cells are all missing.
keep_genes <- function(source, index) {
  # Copying thousands of names would be a large part of one sample's call.
  if (identical(index, seq_along(source$genes))) {
    return(source)
  }
  source$genes <- source$genes[index]
  source$feature_names <- source$feature_names[index]
  source
}

in_memory <- function(source) !isS4(source$data)
is_sparse <- function(source) inherits(source$data, "dgCMatrix")

# Cells outside R's heap last until the function of that `frame` returns.
free_on_exit <- function(held, frame) {
  do.call(on.exit, list(as.call(list(cpp_free_cells, held)), TRUE), envir = frame)
  held
}

# What the core can read: the source itself, or a dense copy of its chosen cells for the caller.
source_view <- function(source, runner = new_runner(1), frame = parent.frame()) {
  if (in_memory(source)) {
    return(source)
  }
  genes <- unique(source$genes[!is.na(source$genes)])
  samples <- unique(source$samples)
  source$data <- if (is_sparse(source)) {
    chosen <- replace(source, c("genes", "samples"), list(genes, samples))
    free_on_exit(cpp_dense_cells(chosen, runner), frame)
  } else {
    index <- if (source$genes_in_columns) list(samples, genes) else list(genes, samples)
    whole <- mapply(function(i, size) identical(i, seq_len(size)), index, dim(source$data))
    index[whole] <- list(NULL)
    DelayedArray::extract_array(source$data, index)
  }
  source$samples <- match(source$samples, samples)
  source$genes <- match(source$genes, genes)
  source
}

# Files are stored in chunks, which small blocks would read again and again. A block is `bounded`
# where something several times its size is made from it.
block_cells <- function(source, bounded) {
  on_disk <- !in_memory(source) && !is_sparse(source)
  getOption("sturdybayes.block_cells", if (!bounded) 2e7 else if (on_disk) 4e6 else 1e6)
}

# What fits in one block is read once, not in every pass.
load_if_small <- function(source, runner, frame = parent.frame()) {
  if (n_cells(source) <= block_cells(source, FALSE)) source_view(source, runner, frame) else source
}

# Calls `fun(view, index)` on blocks of "samples" or "genes". Data in memory are one block,
# unless `bounded` says that `fun` makes something as large as its block.
map_blocks <- function(source, margin, runner, fun, bounded = FALSE) {
  count <- length(source[[margin]])
  # The columns of a sparse matrix are as cheap to read a few at a time, and then stay in cache.
  bounded <- bounded || is_sparse(source) && source$genes_in_columns == (margin == "genes")
  size <- max(1, floor(block_cells(source, bounded) * count / max(n_cells(source), 1)))
  if (size >= count || in_memory(source) && !bounded) {
    return(list(fun(source_view(source, runner), seq_len(count))))
  }
  keep <- if (margin == "samples") keep_samples else keep_genes
  blocks <- ceiling(count / size)
  on.exit(note_block(runner, 1, 1))
  lapply(seq_len(blocks), function(block) {
    note_block(runner, block, blocks)
    index <- seq.int((block - 1) * size + 1, min(block * size, count))
    fun(source_view(keep(source, index), runner), index)
  })
}

# Calls `fun(view, samples, genes)` on tiles that hold each cell once, and follow the chunks of a
# file. Data in memory are one tile. Sparse ones stay sparse, if `fun` can do without the zeros.
walk_tiles <- function(source, runner, fun, skip_zeros = TRUE) {
  genes <- seq_along(source$genes)
  if (in_memory(source) || is_sparse(source) && skip_zeros) {
    return(fun(source, seq_along(source$samples), genes))
  }
  if (is_sparse(source)) {
    return(map_blocks(source, "samples", runner, \(view, samples) fun(view, samples, genes)))
  }
  grid <- DelayedArray::defaultAutoGrid(source$data, block_cells(source, TRUE))
  margins <- if (source$genes_in_columns) 1:2 else 2:1
  on.exit(note_block(runner, 1, 1))
  # No variable may keep a spent tile, or only a full collection would free it.
  for (tile in seq_along(grid)) {
    note_block(runner, tile, length(grid))
    index <- DelayedArray::makeNindexFromArrayViewport(grid[[tile]], expand.RangeNSBS = TRUE)
    own <- Map(source[c("samples", "genes")], index[margins], f = function(used, range) {
      if (is.null(range)) seq_along(used) else which(used >= min(range) & used <= max(range))
    })
    if (all(lengths(own) > 0)) {
      part <- keep_genes(keep_samples(source, own$samples), own$genes)
      fun(source_view(part), own$samples, own$genes)
    }
  }
}

# Joins the blocks' results: matrices by `join`, vectors end to end, and lists field by field.
join_blocks <- function(blocks, join = NULL) {
  if (length(blocks) == 1) {
    return(blocks[[1]])
  }
  if (is.list(blocks[[1]])) {
    return(do.call(Map, c(function(...) join_blocks(list(...), join), blocks)))
  }
  do.call(if (is.matrix(blocks[[1]])) join else c, unname(blocks))
}

# A plain samples by genes matrix.
source_matrix <- function(source) {
  check_limit(n_cells(source), "memory_cells", "cells")
  cells <- t(cpp_read_cells(source_view(source), new_normaliser(), NULL))
  `dimnames<-`(cells, list(source$sample_names, source$feature_names))
}
