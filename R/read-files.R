# Finds the one-sample files of a directory, and joins the matrices of several files.

# Quantifiers write these files beside their logs, often in a directory for each sample.
quantifier_files <- paste0(
  "(?i)((^|/)(quant\\.sf|abundance\\.tsv)|\\.genes\\.results|ReadsPerGene\\.out\\.tab|",
  "star_gene_counts\\.tsv|\\.rcc)(\\.gz)?$"
)

# Returns the quantifiers' files, or else the files nearest to the top of `directory`.
list_sample_files <- function(directory) {
  files <- list.files(directory, recursive = TRUE)
  if (length(files) == 0) abort("The directory {listed(directory)} holds no file.")
  depths <- lengths(strsplit(files, "/", fixed = TRUE))
  is_read <- matches(quantifier_files, files)
  files <- files[if (any(is_read)) is_read else depths == min(depths)]
  unread <- setdiff(list.files(directory), sub("/.*", "", files))
  if (length(unread) > 0) inform("Read {length(files)} file{?s}, and left out {listed(unread)}.")
  file.path(directory, files)
}

# The file's name without its extensions, or the nearest directory's that tells the files apart.
get_file_stems <- function(files) {
  paths <- normalizePath(files)
  ending <- "(?<=.)[._-]?(ReadsPerGene\\.out|\\.(genes|isoforms|htseq|rna_seq.*))$"
  stems <- sub(ending, "", tools::file_path_sans_ext(basename(paths), TRUE), perl = TRUE)
  while (anyDuplicated(stems) && any(paths != dirname(paths))) {
    paths <- dirname(paths)
    stems <- basename(paths)
  }
  stems
}

join_files <- function(parts, files) {
  samples <- lapply(parts, rownames)
  is_single <- vapply(parts, nrow, 1L) == 1
  needs_names <- !is.null(names(files)) || anyDuplicated(samples) || any(unlist(samples) == "")
  if (all(is_single) && needs_names) {
    samples <- names(files) %||% get_file_stems(files)
  }
  x <- parts[[1]]
  if (length(parts) > 1) {
    features <- name_keys(colnames(x))
    x <- do.call(rbind, Map(parts, files, f = function(part, file) {
      indices <- match(features, name_keys(colnames(part)))
      unmatched <- c(colnames(x)[is.na(indices)], colnames(part)[!seq_len(ncol(part)) %in% indices])
      if (length(unmatched) > 0 || ncol(part) != ncol(x)) {
        abort("{listed(file)} and {listed(files[1])} differ in features: {listed(unmatched)}.")
      }
      if (is.null(features)) part else part[, indices, drop = FALSE]
    }))
    attr(x, "feature_data") <- attr(parts[[1]], "feature_data")
    sample_data <- lapply(parts, attr, "sample_data")
    if (all(lengths(sample_data) > 0)) {
      attr(x, "sample_data") <- as.data.frame(data.table::rbindlist(sample_data, fill = TRUE))
    }
  }
  if (!identical(unlist(samples), rownames(x))) rownames(x) <- unlist(samples)
  x
}
