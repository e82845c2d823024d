# Decides which previewed rows of an expression table are its header, its subheaders and its data.

# Placeholder for the name of a sample that is named after its file. No header can contain it.
unnamed_sample <- "\r"

is_value_text <- function(text) is_number_text(text) | matches(missing_words, text)

# Of the wide rows above the data, the header is the one with the most distinct names.
choose_header_row <- function(preview) {
  rows <- preview$rows[preview$candidates]
  count <- Position(function(fields) any(is_value_text(fields[-1])), rows[-1], nomatch = 1)
  scores <- vapply(rows[seq_len(count)], function(fields) {
    length(setdiff(fields[-1], "")) + is_id_title(fields[1]) / 2
  }, 1)
  preview$candidates[which.max(scores)]
}

# Returns the indices of the columns, after the first that is filled, that mostly hold numbers.
find_numeric_columns <- function(rows) {
  width <- max(lengths(rows))
  fields <- matrix(unlist(lapply(rows, `[`, seq_len(width))), width)
  number_counts <- rowSums(matrix(is_number_text(fields), width))
  filled_counts <- rowSums(!is_blank(fields))
  setdiff(which(number_counts >= pmax(1, filled_counts / 2)), which(filled_counts > 0)[1])
}

# A row with a value in every numeric column could be data, unless it is one field short, it titles
# a column of ids, or it numbers the samples consecutively.
could_be_data <- function(fields, rows, numeric) {
  values <- fields[numeric]
  titles <- fields[setdiff(seq_len(max(0, numeric)), numeric)]
  any(is_number_text(values)) && all(is_value_text(values) | values %in% "") &&
    length(fields) >= find_last_filled(rows[[1]]) && any(nzchar(titles)) &&
    !any(is_id_title(titles)) && !(length(values) > 2 && is_counter(values))
}

# Subheaders hold units or classes: they have words where the table has numbers, or such a title.
count_subheaders <- function(rows, numeric) {
  is_data <- function(fields) {
    values <- fields[numeric][!is_blank(fields[numeric])]
    has_number <- any(is_number_text(values) | matches("^\\W*[0-9][^A-Za-z]*$", values))
    is_missing <- all(matches(missing_words, values)) && sum(nzchar(fields)) > length(values)
    is_titled <- matches(sprintf("(?i)^(%s)$", subheader_titles), fields[1])
    !is_titled && (length(values) == 0 || has_number || is_missing)
  }
  Position(is_data, rows, nomatch = 1) - 1
}

# Returns `preview` with only data in `rows`, and with its `layout`, the column `names`, the indices
# of the `numeric` columns, the `subheaders` and the lines `above` the header.
split_header <- function(preview, has_header) {
  match_layout <- function(index) {
    header <- paste(trim_fields(preview$rows[[index]]), collapse = "\t")
    preview$layout %||% find_layout("header", header)
  }
  start <- preview$candidates[1]
  layout <- match_layout(start)
  if (layout$name == "table") start <- choose_header_row(preview)
  if (start != preview$candidates[1]) layout <- match_layout(start)
  preview$layout <- layout
  preview$above <- preview$lines[seq_len(preview$line_numbers[start] - 1)]
  header <- preview$rows[[start]]
  has_header <- if (is.null(layout$names)) has_header else FALSE
  # Without a header, a first row whose last values are missing is no title.
  if (isFALSE(has_header)) {
    start <- min(start, Position(\(row) any(is_number_text(row[-1])), preview$rows), na.rm = TRUE)
  }
  body <- drop_rows(preview, start - isFALSE(has_header))
  numeric <- body$numeric <- find_numeric_columns(body$rows)
  if (is.null(has_header) && layout$name == "table" && could_be_data(header, body$rows, numeric)) {
    if (length(numeric) > 1) {
      abort(
        "The first line of {listed(preview$file)} could be a header or data: {listed(header, 4)}.",
        "Say which with {.code header = TRUE} or {.code header = FALSE}."
      )
    }
    return(split_header(replace(drop_rows(preview, start - 1), "candidates", 1), FALSE))
  }
  if (isFALSE(has_header)) {
    names <- paste0("V", seq_len(max(vapply(body$rows, find_last_filled, 1))))
    names[setdiff(seq_along(names), unlist(lapply(body$rows, \(row) which(nzchar(row)))))] <- ""
    if (length(numeric) == 1) names[c(1, numeric)] <- c("id", unnamed_sample)
    return(c(body, list(names = layout$names %||% names)))
  }
  count <- layout$count_subheaders(preview$above)
  if (is.null(layout$first)) count <- count_subheaders(body$rows, numeric)
  body$subheaders <- utils::head(body$rows, count)
  body <- drop_rows(body, count)
  c(body, list(names = layout$name_columns(header, body)))
}
