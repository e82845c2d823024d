# Selects a parsed table's features, its id and annotation columns, and its samples of one measure.

# Titles of rows that describe the samples.
subheader_titles <- "class(es)?|groups?|labels?|batch|condition|phenotype|units?|eweight"

# A spreadsheet's totals, and the counts of unassigned reads from HTSeq, DEXSeq and STAR.
summary_titles <- paste0(
  "(grand )?totals?|sum|mean|average|_[a-z_]+|N_(unmapped|multimapping|noFeature|ambiguous)|",
  "no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique"
)

# Returns `columns` without empty rows, and without those whose first field shows a non-feature.
drop_summary_rows <- function(columns) {
  ids <- Find(function(column) !all(is_blank(column)), columns)
  empty <- which(is_blank(columns[[1]]))
  for (column in columns) {
    if (length(empty) == 0) break
    empty <- empty[is_blank(column[empty])]
  }
  summaries <- which(matches(sprintf("(?i)^(%s|%s)$", summary_titles, subheader_titles), ids))
  # In a column of categories, such as grades, "average" is no summary.
  if (anyDuplicated(ids[summaries]) && compute_distinct_fraction(ids) <= 0.5) summaries <- NULL
  if (length(summaries) > 0) inform("Left out non-feature rows: {listed(ids[summaries])}.")
  if (length(c(empty, summaries)) > 0) lapply(columns, `[`, -c(empty, summaries)) else columns
}

find_column <- function(column, names, arg) {
  index <- if (is_string(column)) match(column, names)
  if (is_number(column)) index <- match(column, seq_along(names))
  if (length(index) != 1 || is.na(index)) {
    abort("{.arg {arg}} must name a column of the file: {listed(names, 10)}.")
  }
  index
}

# Returns the indices of the numeric `columns` that are the sum or mean of the others, to within 1%
# of their spread in 30 rows. Only the first and last three are tested. Rows that are multiples of
# each other are one piece of evidence, and three are needed.
find_derived_columns <- function(columns) {
  rows <- unique(round(seq(1, length(columns[[1]]), length.out = 30)))
  values <- matrix(as.double(unlist(lapply(columns, `[`, rows), use.names = FALSE)), length(rows))
  derived <- integer()
  for (j in c(utils::tail(seq_along(columns)[-1], 3), 1)) {
    last <- if (j == 1) ncol(values) else j
    others <- values[, setdiff(seq_len(last), c(j, derived)), drop = FALSE]
    if (ncol(others) < 2) next
    sums <- rowSums(others, na.rm = TRUE)
    means <- rowMeans(others, na.rm = TRUE)
    errors <- colSums(abs(cbind(sums, means) - values[, j]), na.rm = TRUE)
    spread <- sum(rowMeans(abs(others - means), na.rm = TRUE)[!is.na(values[, j])], na.rm = TRUE)
    has_evidence <- length(unique(stats::na.omit(signif(others[, 1] / sums, 6)))) >= 3
    if (has_evidence && isTRUE(min(errors) < 0.01 * spread)) derived <- c(derived, j)
  }
  derived
}

# Returns the indices of the `id`, `annotation` and sample `columns`, and the `samples`' names.
assign_columns <- function(columns, preview, id, choices) {
  layout <- preview$layout
  names <- names(columns)
  described <- vapply(choices$annotation, find_column, 1L, names, "annotation")
  if (is.null(choices$annotation) && choices$by_row) described <- which(is_annotation_name(names))
  is_flag <- choices$by_row & vapply(columns, is.logical, NA)
  columns[is_flag] <- lapply(columns[is_flag], as.character)
  roles <- find_column_roles(columns, described, id, choices$by_row)
  unnamed <- which(!nzchar(names))
  empty <- unnamed[vapply(columns[unnamed], function(column) all(is_blank(column)), NA)]
  if (layout$name == "GCT") {
    roles$notes <- setdiff(check_gct_size(preview$above, columns), id)
  } else if (!is.null(layout$samples)) {
    roles$notes <- setdiff(which(!matches(layout$samples, names)), id)
    empty <- unnamed
  }
  numeric <- setdiff(seq_along(names), c(roles$id, roles$notes, empty))
  if (length(numeric) == 0) {
    abort(
      "The file has no columns of numbers. Its columns are {listed(names)}.",
      "Check {.arg sep} and {.arg dec}."
    )
  }
  if (is.null(id)) check_id_column(columns, roles$id, numeric[1])
  if (!choices$by_row || isFALSE(choices$values)) layout$measures <- NULL
  chosen <- choose_measure(names, numeric, layout, if (!isFALSE(choices$values)) choices$values)
  if (!all(nzchar(names[chosen$columns]))) abort_unnamed_columns(preview$file, names)
  row_numbers <- if (!nzchar(names[1]) && is_integer_valued(columns[[1]])) 1L
  excluded <- c(chosen$columns, chosen$others, empty, row_numbers)
  c(chosen, list(id = roles$id, annotation = setdiff(c(roles$notes, numeric), excluded)))
}

# Of the `columns` that could be samples, those of one measure, and their samples' names.
choose_measure <- function(names, columns, layout, values) {
  start <- regexpr(layout$measures %||% "$^.", names[columns], perl = TRUE)
  measure <- substring(names[columns], start, start + attr(start, "match.length") - 1)
  measure <- ifelse(start > 0, trimws(measure, whitespace = "[ ._]"), layout$rest %||% NA)
  measures <- unique(measure[!is.na(measure)])
  if (!any(start > 0) || length(measures) == 1 && layout$name == "table") {
    if (!is.null(values) && !identical(values, measures)) {
      abort("{.arg values} is {listed(values)}, but the file has only one measure.")
    }
    return(list(columns = columns, samples = names[columns]))
  }
  is_default <- length(measures) == 1 | matches(sprintf("^(%s)$", layout$value %||% "$^"), measures)
  chosen <- values %||% measures[is_default]
  if (!is_string(chosen) || !chosen %in% measures) {
    abort(
      "The file has several measures: {listed(measures, 15)}.",
      "Choose one with {.arg values}.",
      if (layout$name == "table") "If every column is a sample, use {.code values = FALSE}."
    )
  }
  if (is.null(values) && length(measures) > 1) {
    inform(
      "Read {listed(chosen)} from the {layout$name} layout.",
      "{.arg values} can choose {listed(setdiff(measures, chosen), 10)}."
    )
  }
  selected <- which(measure == chosen)
  samples <- sub(layout$measures, "", names[columns[selected]], perl = TRUE)
  samples <- trimws(samples, whitespace = "[-\t ._:]")
  measured <- columns[!is.na(measure)]
  # Beside the samples' columns, one without a sample is their total.
  kept <- nzchar(samples) | length(selected) == 1
  list(columns = columns[selected[kept]], samples = samples[kept], others = measured)
}

check_id_column <- function(columns, id, first) {
  if (length(id) == 0 && is_integer_valued(columns[[first]]) && !anyDuplicated(columns[[first]])) {
    abort(
      "The first column, {listed(names(columns)[first])}, could hold ids or measurements.",
      "Say which with {.code id = {first}} or {.code id = FALSE}."
    )
  }
  if (length(id) > 0 && compute_distinct_fraction(columns[[id]]) <= 0.5) {
    abort(
      "No column identifies the rows: the ids in {listed(names(columns)[id])} are empty or repeat.",
      "If this is a long table, with a row for each feature and sample, spread one of
      {listed(names(columns)[-id], 10)} to a column for each sample.",
      "Otherwise name the id column with {.arg id}."
    )
  }
}
