id_names <- c(
  outer(
    c("sample", "Sample", "patient", "Patient", "gene", "Gene", "probe"),
    c("_id", "_ID", ".id", "ID"),
    paste0
  ),
  c("id", "ID", "Id", "ID_REF", "sample", "Sample")
)

is_number_column <- function(column) {
  is.numeric(column) && NCOL(column) == 1
}

# Sample ids must be unique to be told from a grouping.
looks_like_ids <- function(column) {
  (is.character(column) || is.factor(column)) && is_words(column) &&
    compute_distinct_fraction(column) == 1
}

# As read.csv() and readr name them. They would give away labels that are sorted.
starts_with_row_numbers <- function(frame) {
  names(frame)[1] %in% c("X", "...1") && is_counter(.subset2(frame, 1))
}

find_id_column <- function(frame, text, label) {
  is_titled_id <- function(j) {
    column <- .subset2(frame, j)
    whole <- is.numeric(column) && isTRUE(all(column == round(column)))
    all(whole | j %in% text, is.atomic(column), !anyDuplicated(column))
  }
  titled <- Find(is_titled_id, setdiff(which(names(frame) %in% id_names), label))
  if (!is.null(titled)) {
    return(titled)
  }
  if (starts_with_row_numbers(frame) && !1 %in% label) {
    return(1L)
  }
  Find(function(j) looks_like_ids(.subset2(frame, j)), text)
}

# With a feature in each row, a frame is read as a file is. Its own row names come before a column
# that repeats.
feature_roles <- function(frame) {
  roles <- find_column_roles(frame, which(is_annotation_name(names(frame))))
  ids <- if (length(roles$id) > 0) .subset2(frame, roles$id)
  if (is.character(attr(frame, "row.names")) && anyDuplicated(ids)) {
    roles <- list(notes = sort(c(roles$id, roles$notes)))
  }
  roles
}

# Other text columns stay in the source for now: they are an error only if they are to be read.
frame_source <- function(frame, genes_in_columns, label) {
  unusual <- setdiff(cpp_unusual_columns(frame), label)
  text <- unusual[!vapply(.subset(frame, unusual), is_number_column, NA)]
  roles <- if (genes_in_columns || length(frame) == 0) {
    list(id = find_id_column(frame, text, label))
  } else {
    feature_roles(frame)
  }
  has_ids <- length(roles$id) > 0
  row_names <- if (has_ids) as_text(.subset2(frame, roles$id)) else own_row_names(frame)
  source <- new_source(frame, genes_in_columns, dim(frame), list(row_names, names(frame)))
  source$numbered <- genes_in_columns && !has_ids && is.integer(attr(frame, "row.names"))
  source$text_columns <- setdiff(text, c(roles$id, roles$notes))
  source$annotation <- if (length(roles$notes) > 0) .subset(frame, roles$notes)
  others <- c(roles$id, roles$notes, label)
  keep <- if (genes_in_columns) keep_genes else keep_samples
  if (length(others) == 0) source else keep(source, -others)
}

# as.character() would write 100000 as 1e+05.
as_text <- function(x) {
  text <- if (is.double(x)) trimws(formatC(x, format = "fg", digits = 15)) else as.character(x)
  replace(text, is.na(x), "")
}

check_no_text <- function(source, arg) {
  used <- if (source$genes_in_columns) source$genes else source$samples
  text <- source$text_columns[source$text_columns %in% used]
  if (length(text) > 0) {
    cells <- as.character(unlist(.subset2(source$data, text[1])))
    example <- utils::head(cells[!is.na(cells) & is.na(suppressWarnings(as.numeric(cells)))], 1)
    abort(
      "{.arg {arg}} has text or other non-numeric columns: {listed(names(source$data)[text])}.",
      if (length(example) > 0) "The first holds {listed(example)}.",
      "Convert them to numbers or leave them out.",
      if (arg == "x") "To use categories as predictors, name them in {.arg covariates}."
    )
  }
  source
}
