write_lines <- function(..., ext = ".txt", sep = "\n") {
  file <- tempfile(fileext = ext)
  connection <- if (endsWith(ext, ".gz")) gzfile(file, "wb") else file(file, "wb")
  on.exit(close(connection))
  writeLines(c(...), connection, sep = sep, useBytes = TRUE)
  file
}

read_lines <- function(...) suppressMessages(read_expression(write_lines(...)))
cells <- function(x) x[, , drop = FALSE]
tabs <- function(...) chartr("|", "\t", c(...))
