#' Read expression files
#'
#' Reads a table of features by samples, or a set of one-sample files, as text (plain, gzipped or
#' zipped) or as an Excel workbook. An ambiguous file is an error that names the argument to use.
#'
#' @section Layouts:
#' | File | Values | Sample annotation |
#' |---|---|---|
#' | CSV, TSV, `write.table()`, Excel, featureCounts, HTSeq, RES | The numeric columns | |
#' | GCT 1.2 and 1.3 | The declared columns | Its annotation rows |
#' | GEO series matrix | The table | Each characteristic, and the `!Sample_` lines |
#' | GEO data set (SOFT) | The table | Each type of subset |
#' | STAR, GDC | `unstranded`, or `read_count` for miRNA | |
#' | salmon, kallisto, RSEM | `NumReads`, `est_counts`, `expected_count` | |
#' | Cufflinks, StringTie, a GEO sample | `FPKM`, `TPM`, `VALUE` | |
#' | Cuffdiff | `count` or `FPKM` | |
#' | NanoString RCC, RCC Collector | The counts | The Collector's attributes |
#' | Firehose | `raw_count`, or its one measure | |
#' | Illumina | The signal, not its detection p-value | |
#' | MaxQuant | Choose with `values` | |
#'
#' A message names the measure taken and the others. Any other table whose column names show
#' several measures, such as counts and TPM, needs `values`. A long table is refused.
#'
#' @section Rows and columns:
#' Titles and comments above the header are skipped. The ids come from the first column that
#' identifies the rows, and are kept as written, repeats included. A message lists what is not a
#' measurement:
#' * Feature annotation: other text columns, numeric ones with names such as `Length` or
#'   `Gene start (bp)`, and a first or trailing column that is the sum or mean of the samples.
#' * Sample annotation: rows under the header that hold words, or have a title such as `class`.
#' * Left out: footnotes, and summary rows such as `Total` or HTSeq's `__no_feature`.
#'
#' A column that mixes numbers with other text is an error that names the field. A file that does
#' not name its one sample gives it its own name, or its directory's where files share a name.
#'
#' @param file The path of a file; or of several files with the same features, or their directory.
#'   Where it has output of salmon, kallisto, RSEM, STAR or NanoString, at any depth, only that is
#'   read. Names of the paths name one-sample files.
#' @param features_in Whether the file has a feature in each of its `"rows"` or `"columns"`.
#' @param ... Any of `sep`, `dec`, `quote`, `skip`, `nrows`, `header`, `na.strings` and `nThread`,
#'   as in [data.table::fread()], and `encoding`, as in [iconv()]. `na.strings` adds to `NA`, `N/A`
#'   and `null`. With `dec`, the other mark may separate thousands. Text is UTF-8 by default.
#' @param id The name or position of the id column, or `FALSE` for none.
#' @param annotation The names of all the numeric columns that are annotation, in place of the
#'   guess.
#' @param values The measure to take, where a file has several; or `FALSE` to take every numeric
#'   column for a sample.
#' @param sheet The name or position of a workbook's sheet; by default the first.
#' @return A numeric samples by features matrix. Where the file has them, the attributes
#'   `"feature_data"` and `"sample_data"` are data frames of annotation. The fitters take their
#'   columns' names as `y`, `groups` and `batch`, and [predict.sturdy_nb()] as `ids`. R drops
#'   attributes when a matrix is subset, so to leave samples out, set their labels to `NA`.
#' @seealso [read_labels()]
#' @examples
#' file <- system.file("extdata", "all_bcr_expression.csv.gz", package = "sturdybayes")
#' x <- read_expression(file)
#' x[1:3, 1:4]
#' @export
read_expression <- function(file, features_in = c("rows", "columns"), ..., id = NULL,
                            annotation = NULL, values = NULL, sheet = NULL) {
  by_row <- check_choice(features_in, c("rows", "columns")) == "rows"
  if (!is.character(file) || length(file) == 0) {
    abort("{.arg file} must be the path of a file, or of several.")
  }
  options <- check_read_options(...)
  if (is_string(file) && dir.exists(file)) file <- list_sample_files(file)
  choices <- list(id = id, annotation = annotation, values = values, by_row = by_row)
  read <- function(path) read_expression_file(path, sheet, choices, options)
  # Only the first file's messages are shown.
  join_files(c(list(read(file[[1]])), suppressMessages(lapply(file[-1], read))), file)
}

read_expression_file <- function(file, sheet, choices, options) {
  path <- decode_file(file, sheet, options$encoding)
  preview <- split_header(preview_file(path, file, options), options$header)
  layout <- preview$layout
  names <- check_encoding(preview$names)
  id <- if (!is.null(layout$id)) utils::head(which(matches(layout$id, names)), 1)
  if (isFALSE(choices$id)) {
    id <- integer()
  } else if (!is.null(choices$id)) {
    id <- find_column(choices$id, names, "id")
  }
  is_text <- is_id_title(names) & seq_along(names) <= 3 | matches(id_names_pattern, names)
  text <- sort(unique(c(1L, id, which(is_text))))
  fields <- utils::head(unlist(lapply(preview$rows, `[`, setdiff(preview$numeric, text))), 5000)
  certain_dec <- options$dec %||% infer_decimal_mark(fields)
  dec <- certain_dec %||% if (preview$sep == ";") "," else "."
  columns <- parse_columns(preview, text, options, dec)
  if (layout$name != "GCT") columns <- drop_summary_rows(columns)
  if (length(columns[[1]]) == 0) abort_unreadable(file, "it has no features.")
  roles <- assign_columns(columns, preview, id, choices)
  ids <- if (length(roles$id) > 0) as.character(columns[[roles$id]])
  ids <- check_encoding(replace(ids, is.na(ids), "NA"))
  block <- columns[roles$columns]
  for (j in cpp_unusual_columns(block)) {
    block[[j]] <- parse_numbers(block[[j]], names(block)[j], ids, dec, !is.null(certain_dec))
  }
  if (is.null(certain_dec)) check_fractions(block, fields, dec)
  is_guessed <- layout$name == "table" && choices$by_row && is.null(choices$annotation)
  derived <- if (is_guessed && !isFALSE(choices$values)) find_derived_columns(block)
  kept <- setdiff(seq_along(block), derived)
  annotation <- columns[sort(c(roles$annotation, roles$columns[derived]))]
  sample_data <- layout$get_sample_data(preview, roles$columns[kept])
  if (layout$name == "table" && length(c(annotation, sample_data)) > 0) {
    inform("Read as annotation, not measurements: {listed(names(c(annotation, sample_data)), 10)}.")
  }
  samples <- replace(roles$samples, roles$samples == unnamed_sample, "")[kept]
  annotations <- lapply(list(sample_data, annotation), lapply, convert_annotation)
  margins <- list(samples, if (length(ids) > 0) ids)
  build_matrix(block[kept], margins, annotations, choices$by_row, options$nThread)
}

# `names` and `annotations` each describe the file's columns, and then its rows.
build_matrix <- function(columns, names, annotations, by_row, threads) {
  source <- new_source(columns, by_row, c(length(columns[[1]]), length(columns)), NULL)
  x <- cpp_gather_cells(source, new_runner(threads, "Reading"))
  order <- if (by_row) 1:2 else 2:1
  # `attr<-` would copy the matrix.
  data.table::setattr(x, "dimnames", names[order])
  for (k in which(lengths(annotations[order]) > 0)) {
    data.table::setattr(x, c("sample_data", "feature_data")[k], list2DF(annotations[order][[k]]))
  }
  x
}
