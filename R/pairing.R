# Matching names: of features to a model's, and of anything given for each sample to the samples.

# Tells repeated names apart by their order of appearance.
name_keys <- function(names) {
  if (anyDuplicated(names)) make.unique(names, sep = "\r") else names
}

# Each of these undoes what other tools do to names, giving a form that both sides share.
# An Ensembl id loses its version, and the fields that GENCODE appends after bars.
without_version <- function(names) {
  sub("^(ENS[A-Z]*[0-9]{6,})([.][0-9]+)?([|].*)?", "\\1", names, useBytes = TRUE)
}
make_syntactic <- function(names) make.names(iconv(names, sub = "byte"))
# Seurat replaces underscores and bars with dashes.
unify_separators <- function(names) chartr("_", ".", make_syntactic(names))

# The position in `given` of each expected name, or NA. A changed form counts where only one name on
# each side could have led to it.
match_names <- function(expected, given, keys = identity) {
  found <- match(keys(expected), keys(given))
  for (change in if (length(given) > 0) list(without_version, make_syntactic, unify_separators)) {
    if (!anyNA(found)) break
    forms <- lapply(list(expected, given), function(names) {
      plain <- change(names)
      shared <- plain[!duplicated(names)][duplicated(plain[!duplicated(names)])]
      replace(if (identical(keys, identity)) plain else make.unique(plain), plain %in% shared, NA)
    })
    second <- match(forms[[1]], forms[[2]], incomparables = NA)
    free <- is.na(found) & !second %in% found
    found[free] <- second[free]
  }
  found
}

# R numbers the rows of a data frame, and the vectors made from it, by itself.
is_numbering <- function(names) identical(names, as.character(seq_along(names)))

# For each of `count` samples, its place among the values. Where both sides have names they must
# match. Names that may be automatic are used if they match, and otherwise count as none.
pair_samples <- function(given, size, samples, count, arg, numbered = FALSE, hint = NULL) {
  if (!is.null(given) && !is.null(samples) && !identical(given, samples)) {
    found <- match_names(samples, given)
    repeated <- c(intersect(given[duplicated(given)], given[found]), samples[duplicated(samples)])
    if (!anyNA(found) && length(repeated) == 0) {
      return(found)
    }
    automatic <- numbered || is_numbering(samples) || is_numbering(given)
    if (!automatic || !is_numbering(given) && any(!is.na(found))) {
      abort(
        "The names of {.arg {arg}} do not match one to one with samples
        {listed(unique(c(samples[is.na(found)], repeated)))}.",
        "Its names are {listed(given, 3)}; the samples are {listed(samples, 3)}.",
        "Correct the names or, if it is in the samples' order, remove them with {.fn unname}."
      )
    }
  }
  if (size != count) {
    abort("{.arg {arg}} has length {size}, but the data have {count} samples.", hint)
  }
  seq_len(count)
}

own_row_names <- function(table) {
  if (!is.data.frame(table) || .row_names_info(table) > 0) rownames(table)
}

# One value for each sample of a source.
per_sample <- function(values, source, arg) {
  if (length(dim(values)) == 2 && ncol(values) == 1) {
    column <- if (is.matrix(values)) values[, 1] else values[[1]]
    values <- stats::setNames(column, own_row_names(values))
  }
  if (!is.atomic(values) || is.null(values) || length(dim(values)) > 1) {
    abort("{.arg {arg}} must be a vector or the name of a column, not {.cls {class(values)}}.")
  }
  hint <- if (length(values) == n_genes(source)) {
    "It is as long as the features. If samples are in columns, use {.code features_in = \"rows\"}."
  }
  unname(values)[pair_samples(
    names(values), length(values), source$sample_names, n_samples(source), arg,
    isTRUE(source$numbered), hint
  )]
}
