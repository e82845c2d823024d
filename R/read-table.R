# Parses a previewed table. fread() is told where the rows start and how they are written, and its
# result is checked against the preview, because it skips lines that do not fit its own guess.

# Returns the `...` of a reader as a checked list.
check_read_options <- function(...) {
  options <- Filter(Negate(is.null), list(...))
  is_count <- function(x) is_number(x) && x >= 0 && x == round(x)
  is_one_of <- function(...) function(x) is_string(x) && x %in% c(...)
  checks <- list(
    sep = function(x) is_string(x) && matches("^[^][\\\\^\"\r\n[:alnum:]]$", x),
    dec = is_one_of(".", ","), quote = is_one_of("\"", "'", ""), header = rlang::is_bool,
    skip = function(x) is_string(x) || is_count(x), na.strings = is.character,
    encoding = is_string, nrows = is_count, nThread = is_count
  )
  for (name in rlang::names2(options)) {
    if (!name %in% names(checks)) {
      abort("Unknown argument {listed(name)}. {.arg ...} takes {listed(names(checks), 9)}.")
    }
    value <- options[[name]]
    if (!checks[[name]](value)) abort("{.arg {name}} cannot be {listed(value)}.")
  }
  options
}

# A footnote starts with prose, has no values, and does not fill the table's columns.
is_footnote <- function(fields, width) {
  filled <- fields[!is_blank(fields)]
  width > 1 && matches("^[^[:alnum:]]|\\s|:$", filled[1]) && !any(is_value_text(filled[-1])) &&
    (length(filled) == 1 || length(fields) != width)
}

# Returns the table's columns. Those with indices in `text` are character vectors, as written.
parse_columns <- function(preview, text, options, dec = ".") {
  width <- length(preview$names)
  if (dec == preview$sep) text <- seq_len(width)
  parse <- function(..., on_warning = abort_unreadable) {
    catch_read_problem(data.table::fread(
      ..., sep = preview$sep, dec = if (dec == preview$sep) "." else dec, quote = preview$quote,
      header = FALSE, na.strings = c("NA", options$na.strings), colClasses = list(character = text),
      nrows = options$nrows %||% Inf, nThread = thread_count(options$nThread), logical01 = FALSE,
      integer64 = "double", blank.lines.skip = TRUE, showProgress = FALSE, data.table = FALSE
    ), preview$file, on_warning)
  }
  table <- if (is.null(preview$layout$end) && all(lengths(preview$rows) == width)) {
    parse(file = preview$path, skip = preview$line_numbers[1] - 1, on_warning = function(...) NULL)
  }
  leading <- utils::head(vapply(preview$rows, `[`, "", 1), NROW(table))
  last_row <- unlist(lapply(table, `[`, NROW(table)), use.names = FALSE)
  is_complete <- length(table) == width && !is_footnote(last_row, width) &&
    all(table[[1]][seq_along(leading)] == leading, na.rm = TRUE)
  if (!is_complete) {
    lines <- read_table_lines(preview)
    table <- parse(text = lines, skip = 0, fill = Inf)
  }
  if (length(table) < width) abort_unreadable(preview$file, "a quote is not closed. Check `quote`.")
  columns <- stats::setNames(.subset(table, seq_len(width)), preview$names)
  columns[text] <- lapply(columns[text], function(column) {
    `Encoding<-`(gsub("\"\"", "\"", column, fixed = TRUE, useBytes = TRUE), "unknown")
  })
  columns
}

# Returns the data lines, without comments and footnotes. Each must have a field for every column.
read_table_lines <- function(preview) {
  width <- length(preview$names)
  lines <- read_records(preview$path, quote = preview$quote)
  is_end <- c(matches(preview$layout$end %||% "$^.", lines), is.null(preview$layout$end))
  if (!any(is_end)) abort("{listed(preview$file)} was cut short: its table has no end.")
  used <- seq(preview$line_numbers[1], which(is_end)[1] - 1)
  used <- used[!is_empty_line(lines[used])]
  is_data <- function(line) !is_footnote(split_line(line, preview$sep, preview$quote), width)
  data_count <- Position(is_data, lines[used], right = TRUE, nomatch = length(used))
  is_table <- seq_along(used) <= data_count
  if (!all(is_table)) inform("Left out text under the table: {listed(lines[used[!is_table]])}.")
  widths <- count_fields(lines[used], preview$sep, preview$quote)
  is_table <- is_table & !(widths < width & is_comment(lines[used]))
  is_long <- widths > width
  trimmed <- sub(sprintf("[%s ]+$", preview$sep), "", lines[used[is_long]], useBytes = TRUE)
  is_long[is_long] <- count_fields(trimmed, preview$sep, preview$quote) > width
  invalid <- which(is_table & (widths < width | is_long))[1]
  if (!is.na(invalid)) {
    abort(
      "Cannot read {listed(preview$file)} as one table: line {used[invalid]} has
      {widths[invalid]} field{?s}, not {width}.",
      "It starts {listed(substr(iconv(lines[used[invalid]], sub = 'byte'), 1, 40))}."
    )
  }
  c(lines[used[is_table]], "", "")
}
