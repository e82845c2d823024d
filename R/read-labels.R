#' Read the samples' labels
#'
#' Reads a CLS file, or a sample sheet as text or as an Excel workbook. Lines that start with `#`
#' above a sheet's header are skipped, and ids are kept as written. `NA` and `N/A` are missing.
#'
#' A sheet's ids are in the column that matches `samples`, also where [make.names()] changed one
#' side. Two columns that match and disagree are an error, but row numbers give way to any other.
#' Without `samples`, the ids are in a column whose name says so, or else in the first that is
#' unique.
#'
#' A CLS file may give each label as a number. That is either its class's position on the `#` line,
#' or, as GSEA reads it, the first number seen belongs to the first name. Where the two readings
#' differ, `codes` must choose.
#'
#' @param file The file's path.
#' @param column The name of the sheet's column of labels, if it has several.
#' @param samples The names of the samples to label, such as `rownames(x)`.
#' @param ... Options for parsing, as in [read_expression()].
#' @param classes The classes to keep, in their order. Other samples get `NA`, and a fit leaves them
#'   out. Labels that differ only in case or punctuation are an error unless all are listed here.
#' @param id The name or position of the sheet's id column.
#' @param ignore Names of columns that are not the labels.
#' @param codes How a CLS file's numbers name its classes: `"position"` or `"first_seen"`.
#' @inheritParams read_expression
#' @return A factor, named where the file has ids. With `samples`, it has an entry for each, which
#'   is `NA` where the sheet lacks the sample or leaves its label blank.
#' @examples
#' directory <- system.file("extdata", package = "sturdybayes")
#' x <- read_expression(file.path(directory, "all_bcr_expression.csv.gz"))
#' table(read_labels(file.path(directory, "all_bcr_samples.csv"), "subtype", rownames(x)))
#' @export
read_labels <- function(file, column = NULL, samples = NULL, ..., classes = NULL, id = NULL,
                        ignore = NULL, codes = NULL, sheet = NULL) {
  options <- check_read_options(...)
  path <- decode_file(file, sheet, options$encoding)
  if (!is.null(samples) && !is.atomic(samples)) {
    abort("{.arg samples} must be the samples' names, such as {.code rownames(x)}.")
  }
  samples <- if (!is.null(samples)) as_text(samples)
  is_cls <- matches("(?i)\\.cls(\\.gz)?$", file) ||
    any(matches("^\\d+\\s+\\d+\\s+1\\s*$", read_records(path, 1)))
  labels <- if (is_cls) {
    codes <- if (!is.null(codes)) check_choice(codes, c("position", "first_seen"))
    name_in_order(read_cls(path, file, codes), samples, file)
  } else {
    columns <- read_sheet(preview_file(path, file, options), column, samples, options)
    is_match <- tolower(iconv(names(columns), sub = "byte")) %in% tolower(column)
    if (is_string(column) && sum(is_match) == 1) names(columns)[is_match] <- column
    get_sheet_labels(columns, column, samples, id, ignore, file)
  }
  check_label_variants(levels(labels), classes, "list them all in {.arg classes}")
  unknown <- setdiff(classes, levels(labels))
  if (length(unknown) > 0) {
    abort("No sample is of class {listed(unknown)}. The labels are {listed(levels(labels), 20)}.")
  }
  if (is.null(classes)) labels else factor(labels, unique(classes))
}

name_in_order <- function(labels, samples, file) {
  if (!is.null(samples) && length(samples) != length(labels)) {
    abort("{listed(file)} has {length(labels)} labels, but there are {length(samples)} samples.")
  }
  if (is.null(samples)) labels else stats::setNames(labels, samples)
}

get_sheet_labels <- function(columns, column, samples, id, ignore, file) {
  id <- if (is.null(id)) {
    find_sheet_id(columns, column, samples, file)
  } else {
    find_column(id, names(columns), "id")
  }
  choices <- setdiff(names(columns)[setdiff(seq_along(columns), id)], c("", ignore))
  if (is.null(column) && length(choices) == 1) column <- choices
  if (!is_string(column) || !column %in% choices) {
    abort("Choose the labels with {.arg column}: {listed(choices, 30)}.")
  }
  labels <- trimws(utf8::utf8_normalize(check_encoding(columns[[column]])), whitespace = "[\\h\\v]")
  labels[labels %in% c("N/A", "n/a", "#N/A")] <- NA
  if (length(id) == 0) {
    return(name_in_order(as_labels(labels), samples, file))
  }
  label_samples(labels, check_encoding(columns[[id]]), samples)
}

# A sheet has no numbers to show where its data start. Its header is the one row that has `column`,
# or else the first wide row, unless that has one of the `samples`.
read_sheet <- function(preview, column, samples, options) {
  is_named <- vapply(preview$rows, function(fields) any(column %in% fields), NA)
  named <- which(is_named & !is_comment(preview$lines[preview$line_numbers]))
  start <- if (length(named) == 1) named else preview$candidates[1]
  header <- preview$rows[[start]]
  has_header <- options$header %||% (is_named[start] || !any(header[nzchar(header)] %in% samples))
  preview <- drop_rows(preview, start - !has_header)
  header[1] <- sub("^# *", "", header[1], useBytes = TRUE)
  width <- max(vapply(preview$rows, find_last_filled, 1))
  preview$names <- if (has_header) align_header(header, preview) else paste0("V", seq_len(width))
  columns <- parse_columns(preview, seq_along(preview$names), options)
  is_filled <- Reduce(`|`, lapply(columns, Negate(is_blank)))
  if (!any(is_filled)) abort_unreadable(preview$file, "it has no labels.")
  lapply(columns, `[`, is_filled)
}

find_sheet_id <- function(columns, column, samples, file) {
  others <- which(!names(columns) %in% column)
  if (length(columns) == 1) {
    return(integer())
  }
  numbering <- matches("^(X|\\.\\.\\.1|)$", names(columns)) & vapply(columns, is_integer_valued, NA)
  if (is.null(samples)) {
    unique <- others[vapply(columns[others], compute_distinct_fraction, 1) == 1]
    titles <- names(columns)[unique]
    best <- order(numbering[unique], !matches("(?i)sample", titles), !is_id_title(titles))
    return(utils::head(unique[best], 1))
  }
  rows <- lapply(columns[others], function(ids) match_names(samples, ids))
  match_counts <- vapply(rows, \(indices) sum(!is.na(indices)), 1) * 0.5^numbering[others]
  if (max(match_counts) == 0) {
    abort(
      "No column of {listed(file)} has the samples' names, which start {listed(samples, 3)}.",
      "Its first row is {listed(vapply(columns, `[`, '', 1), 8)}."
    )
  }
  best <- which(match_counts == max(match_counts))
  if (length(unique(rows[best])) > 1) {
    abort(
      "Columns {listed(names(best))} all hold the samples' names, but in different orders.",
      "Choose one with {.arg id}."
    )
  }
  others[best[1]]
}

label_samples <- function(labels, ids, samples) {
  rows <- if (is.null(samples)) seq_along(ids) else match_names(samples, ids)
  distinct <- ids[!duplicated(paste(ids, labels, sep = "\r"))]
  clashing <- intersect(distinct[duplicated(distinct)], ids[rows])
  if (length(clashing) > 0) {
    abort("The sheet gives different labels to {listed(clashing)}.")
  }
  stats::setNames(as_labels(labels[rows]), samples %||% ids)
}

read_cls <- function(path, file, codes) {
  lines <- Filter(Negate(is_empty_line), check_encoding(read_records(path)))
  split_words <- function(lines) unlist(lapply(lines, split_line, " ", ""))
  size <- suppressWarnings(as.integer(split_words(lines[1])[1:2]))
  named <- isTRUE(is_comment(lines[2]))
  classes <- if (named) split_words(sub("#", "", lines[2]))
  labels <- split_words(lines[-seq_len(1 + named)])
  if (anyNA(size) || length(labels) != size[1] || named && length(classes) != size[2]) {
    abort("{listed(file)} does not have the numbers of samples and classes on its first line.")
  }
  if (!named || all(labels %in% classes)) {
    return(factor(labels, classes %||% unique(labels)))
  }
  seen <- unique(labels)
  position <- Find(\(codes) all(labels %in% codes), lapply(1:0, \(k) seq_along(classes) - k))
  readings <- Filter(length, list(
    position = if (!is.null(position)) factor(labels, position, classes),
    first_seen = if (length(seen) == length(classes)) factor(labels, seen, classes)
  ))
  shown <- vapply(readings, \(y) toString(paste(seen, "=", y[match(seen, labels)])), "")
  if (length(unique(shown)) > 1 && is.null(codes)) {
    abort(
      "The numbers in {listed(file)} can be read in two ways.",
      "By position, {shown[1]}: use {.code codes = \"position\"}.",
      "In the order seen, as in GSEA, {shown[2]}: use {.code codes = \"first_seen\"}."
    )
  }
  if (length(readings) == 0) abort("{listed(file)} has other labels than its second line names.")
  readings[[codes %||% 1]] %||% readings[[1]]
}
