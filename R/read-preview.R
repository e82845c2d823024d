# Previews a file's first lines to find its layout, its separator and its possible header rows.

is_empty_line <- function(lines) !matches("[^ \t,;\"]", lines)
is_comment <- function(lines) matches("^\"?#", lines)
find_last_filled <- function(fields) max(0, which(nzchar(fields)))
trim_fields <- function(fields) fields[seq_len(find_last_filled(fields))]

split_line <- function(line, sep, quote) {
  connection <- textConnection(line, encoding = "bytes")
  on.exit(close(connection))
  fields <- suppressWarnings(scan(
    connection, "", sep = if (sep == " ") "" else sep, quote = quote, na.strings = NULL,
    strip.white = TRUE, quiet = TRUE
  ))
  `Encoding<-`(fields, "unknown")
}

count_fields <- function(lines, sep, quote) {
  quoted_field <- sprintf('(?<![^\t;,| %1$s])"([^"]++|"")*+"(?![^\t;,| %1$s])', sep)
  if (nzchar(quote)) lines <- gsub(quoted_field, "x", lines, perl = TRUE, useBytes = TRUE)
  if (sep == " ") lines <- gsub("^ +| +$|(?<= ) +", "", lines, perl = TRUE, useBytes = TRUE)
  nchar(lines, "bytes") - nchar(gsub(sep, "", lines, fixed = TRUE, useBytes = TRUE), "bytes") + 1
}

# Returns the separator that gives the most lines the same field count. Tab wins with half of them.
choose_separator <- function(lines) {
  for (sep in separators <- c("\t", ";", ",", "|", " ")) {
    widths <- count_fields(lines, sep, "\"")
    votes <- c(if (sep != "\t") votes, max(0, tabulate(widths[widths > 1])))
    if (votes[1] >= length(lines) / 2) break
  }
  separators[which.max(votes)]
}

# Returns the indices of the `rows` that span the table; titles and descriptions are narrower. The
# second widest of the later rows sets the width. One comment of that width is a header.
find_wide_rows <- function(rows, is_comment_row) {
  widths <- vapply(rows, find_last_filled, 1)
  filled_counts <- vapply(rows, function(fields) sum(nzchar(fields)), 1)
  body <- widths[!is_comment_row & filled_counts >= min(2, max(filled_counts[!is_comment_row]))]
  body <- sort(utils::tail(body, max(3, length(body) %/% 2)), decreasing = TRUE)
  width <- body[1 + (length(body) > 2)]
  # In two columns a title is as short as write.table()'s header, which numbers follow directly.
  precedes_number <- c(is_number_text(vapply(rows[-1], `[`, "", 2)), FALSE)
  is_wide <- widths >= width - 1 & (filled_counts >= min(2, width) | width == 2 & precedes_number)
  is_complete <- lengths(rows) >= width
  is_wide <- is_wide & (is_complete | c(is_complete[-1], TRUE))
  wide <- c(which(is_wide & !is_comment_row), length(rows))
  comments <- which(is_comment_row & filled_counts >= width & seq_along(rows) < wide[1])
  unique(c(if (identical(comments, wide[1] - 1L)) comments, wide))
}

# Returns the first `lines`, and the `indices` of those in the table: 100 lines, or fewer long ones.
read_first_lines <- function(path, layout) {
  for (count in 8 * 4^(0:12)) {
    lines <- read_records(path, count, layout$quote %||% "\"")
    skip <- layout$skip %||% 0
    if (!is.null(layout$begin)) skip <- c(which(matches(layout$begin, lines)), Inf)[1]
    is_used <- seq_along(lines) > skip & cumsum(matches(layout$end %||% "$^.", lines)) == 0 &
      (!is_empty_line(lines) | identical(layout$name, "RES"))
    sizes <- nchar(lines[is_used & !is_comment(lines)], "bytes")
    if (!is.null(layout)) sizes <- sizes[seq_along(sizes) > layout$count_subheaders(lines)]
    if (length(lines) < count || length(sizes) > 100 || sum(sizes) - 5 * max(0, sizes) > 5e4) break
  }
  list(lines = lines, indices = which(is_used))
}

# Returns the file's `layout` if its first line shows one, its `sep` and `quote`, its first `lines`,
# the table's `rows` of fields with their `line_numbers`, and the `candidates` for its header row.
preview_file <- function(path, file, options) {
  layout <- find_layout("first", read_records(path, 1))
  if (!is.null(layout$refusal)) {
    abort("{listed(file)} is a {layout$name} file, which holds no single table.", layout$refusal)
  }
  skip <- options$skip
  if (is.character(skip)) {
    skip <- grep(skip, read_records(path), fixed = TRUE, useBytes = TRUE)[1] - 1
    if (is.na(skip)) abort("No line of {listed(file)} has {.arg skip}, {listed(options$skip)}.")
  }
  bounds <- if (is.null(skip)) layout else new_layout("table", skip = skip)
  first <- read_first_lines(path, bounds)
  lines <- first$lines[first$indices]
  if (all(is_comment(lines))) abort_unreadable(file, "it has no table.")
  sep <- options$sep %||% choose_separator(lines[!is_comment(lines)])
  if (is.null(options$sep) && !is.null(bounds) && matches("\t", lines[1])) sep <- "\t"
  is_quoted <- sep != "\t" || is.null(bounds) || any(matches('(^|\t)"[^\t]*"(\t|$)', lines))
  quote <- if (is_quoted) "\"" else bounds$quote
  # Quotes within a field, as in DEXSeq's "gene":"exon", are text.
  quote <- options$quote %||% if (matches('^"[^"]*":"', lines[1])) "" else quote
  rows <- lapply(lines, split_line, sep, quote)
  list(
    path = path, file = file, layout = if (is.null(skip)) layout, sep = sep, quote = quote,
    lines = first$lines, rows = rows, line_numbers = first$indices,
    candidates = if (is.null(bounds)) find_wide_rows(rows, is_comment(lines)) else 1
  )
}

# Returns `preview` with only the rows after the first `count`, of which there must be some.
drop_rows <- function(preview, count) {
  if (count >= length(preview$rows)) {
    abort("{listed(preview$file)} has a header but no rows.", if (!is.null(preview$layout$end)) {
      "For sequencing studies GEO keeps the values in the series' supplementary files."
    })
  }
  is_kept <- seq_along(preview$rows) > count
  preview$rows <- preview$rows[is_kept]
  preview$line_numbers <- preview$line_numbers[is_kept]
  preview
}

# Returns a name for each column of `preview$rows`. A header that is one field short is how
# write.table() marks row names, unless it starts with an id title and ends with an empty field.
align_header <- function(header, preview) {
  names <- trim_fields(header)
  widths <- vapply(preview$rows, find_last_filled, 1)
  extra <- stats::median(widths) - length(names)
  is_unnamed <- !isTRUE(nzchar(names[1])) || length(header) > length(names) && is_id_title(names[1])
  if (extra > 1 || extra == 1 && is_unnamed) abort_unnamed_columns(preview$file, names)
  has_spare <- stats::median(lengths(preview$rows)) > length(names)
  c(if (extra > 0 || has_spare && sum(widths > length(names)) > 1 && !is_unnamed) "", names)
}

abort_unnamed_columns <- function(file, names) {
  abort(
    "The header of {listed(file)} does not name every column. It starts {listed(names, 4)}.",
    "Skip title rows with {.arg skip}, or say whether there is a header with {.arg header}."
  )
}
