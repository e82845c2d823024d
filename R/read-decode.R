# Converts a compressed, Excel or non-UTF-8 file to plain text, and reads its lines.

# Evaluates a library call on `file`, and reports its error or first warning as a package error.
# The call runs past a warning, because unwinding would skip fread()'s clean-up.
catch_read_problem <- function(expression, file, on_warning = abort_unreadable) {
  problem <- NULL
  value <- withCallingHandlers(
    tryCatch(expression, error = function(error) abort_unreadable(file, conditionMessage(error))),
    warning = function(warning) {
      problem <<- problem %||% conditionMessage(warning)
      invokeRestart("muffleWarning")
    }
  )
  if (is.null(problem)) value else on_warning(file, problem)
}

abort_unreadable <- function(file, problem) {
  abort("Cannot read {listed(file)}: {iconv(problem, sub = 'byte')}")
}

# Returns the path of `file` as plain text. A temporary copy is deleted when `frame` returns.
decode_file <- function(file, sheet, encoding, frame = parent.frame()) {
  if (!is_string(file) || !utils::file_test("-f", file)) {
    abort("{.arg file} must be the path of a file, but {listed(file)} is not.")
  }
  directory <- tempfile()
  dir.create(directory)
  do.call(on.exit, list(call("unlink", directory, TRUE), TRUE), envir = frame)
  path <- path.expand(file)
  has_signature <- function(...) paste(readBin(path, "raw", 2), collapse = "") %in% c(...)
  is_workbook <- function() matches("(?i)\\.xls[xm]?$", path) && has_signature("504b", "d0cf")
  if (has_signature("504b") && !is_workbook()) {
    members <- catch_read_problem(utils::unzip(path, list = TRUE)$Name, file)
    member <- members[!matches("/$|(^|/)(__MACOSX|\\.[^./])", members)]
    if (length(member) != 1) abort("{listed(file)} must hold one file, but has {listed(member)}.")
    path <- utils::unzip(path, member, junkpaths = TRUE, exdir = directory) |>
      catch_read_problem(file)
  }
  output <- tempfile(tmpdir = directory)
  if (has_signature("1f8b")) {
    if (!cpp_gunzip(path, output)) abort("{listed(file)} is damaged or was cut short.")
    path <- output
  } else if (is_workbook()) {
    return(convert_workbook(path, output, sheet, file))
  }
  if (has_signature("fffe", "feff")) encoding <- "UTF-16"
  if (is.null(encoding) || encoding %in% c("unknown", "UTF-8")) {
    return(path)
  }
  bytes <- list(readBin(path, "raw", file.size(path)))
  text <- catch_read_problem(iconv(bytes, sub("Latin-1", "latin1", encoding), "UTF-8"), file)
  if (is.na(text)) abort("{listed(file)} is not valid in {.arg encoding} {listed(encoding)}.")
  writeLines(text, output, useBytes = TRUE)
  output
}

convert_workbook <- function(path, output, sheet, file) {
  check_installed("readxl", "read Excel files")
  sheets <- catch_read_problem(readxl::excel_sheets(path), file)
  if (is.null(sheet) && length(sheets) > 1) {
    inform("Read the first of the sheets {listed(sheets)}. Choose another with {.arg sheet}.")
  }
  columns <- catch_read_problem(file = file, readxl::read_excel(
    path, sheet, col_names = FALSE, col_types = "list", .name_repair = "minimal"
  ))
  if (length(columns) == 0) abort_unreadable(file, "its sheet is empty.")
  data.table::fwrite(lapply(columns, format_excel_column), output, sep = "\t", col.names = FALSE)
  output
}

# Writes numbers as Excel shows them (879, not 879.0), with 17 digits only where 15 lose precision.
format_excel_column <- function(fields) {
  is_numeric <- vapply(fields, is.numeric, NA)
  numbers <- as.double(unlist(fields[is_numeric]))
  digits <- ifelse(as.double(sprintf("%.15g", numbers)) == numbers, 15L, 17L)
  text <- replace(character(length(fields)), is_numeric, sprintf("%.*g", digits, numbers))
  replace(text, !is_numeric, vapply(fields[!is_numeric], as.character, ""))
}

# Returns the first `count` lines. A record with a quoted line break (RFC 4180) is joined on its
# first line and its other lines are emptied, so that indices remain line numbers.
read_records <- function(path, count = -1, quote = "\"") {
  lines <- readLines(path, count, warn = FALSE, skipNul = TRUE)
  first <- sub("^\\xef\\xbb\\xbf", "", utils::head(lines, 1), perl = TRUE, useBytes = TRUE)
  lines <- c(first, lines[-1])
  unbalanced <- which(quote == "\"" & matches('^[^"]*+("[^"]*+"[^"]*+)*+"', lines))
  opens <- matches('(^|[\t,;])"([^"]++|"")*+$', lines[unbalanced])
  closes <- matches('^([^"]++|"")*+"([\t,;]|$)', lines[unbalanced])
  for (k in which(opens & c(closes[-1], FALSE))) {
    span <- unbalanced[k]:unbalanced[k + 1]
    if (!nzchar(lines[span[1]])) next
    lines[span] <- c(paste(lines[span], collapse = "\n"), character(length(span) - 1))
  }
  lines
}

# Returns `text`, which holds names or labels, after checking that it was decoded correctly.
check_encoding <- function(text) {
  invalid <- text[!validUTF8(as.character(text))]
  if (length(invalid) > 0) {
    abort(
      "The file is not UTF-8 text: it has {listed(iconv(invalid, sub = 'byte'), 3)}.",
      "Name its encoding, as in {.code encoding = \"windows-1252\"}."
    )
  }
  text
}
