# Which columns of a table name its rows, describe them, or measure them. Files and data frames
# with a feature in each row share these rules.

# Columns of ids that may be numbers.
id_names_pattern <- paste0(
  "(?i)^(id_ref|entrez[ ._]?(gene)?[ ._]?(id)?|(ncbi[ ._]?)?gene[ ._]?id|",
  "probe[ ._]?(set)?[ ._]?id|array[ ._]?address[ ._]?id|transcript[ ._]?cluster[ ._]?id|id)$"
)

# Whether a numeric column describes a feature: its name is a keyword with only qualifiers around.
is_annotation_name <- function(names) {
  qualifiers <- paste0(
    "([^a-z0-9]|gene|transcript|tx|cds|exon|effective|position|pos|bp|content|percent(age)?|name|",
    "row|grand|expression)*"
  )
  keywords <- paste0(
    "(chr|chrom|chromosome|seqnames|start|end|stop|strand|width|length|gc|description|gweight|",
    "totals?|sum|mean|average|avg|median|stdev|variance)"
  )
  matches(paste0(id_names_pattern, "|^", qualifiers, keywords, qualifiers, "$"), names)
}

# Whether a name ends in a word for an id, as "Gene ID" does and "Sample1" and "Myeloid" do not.
is_id_title <- function(names) {
  matches(paste0(
    "[a-z]I[Dd]$|(?i)((^|[^a-z])id(_ref|entifier)?|(gene|probe|feature|entrez|ensembl|symbol|name|",
    "sample|patient|transcript|protein|mirna|accession)[ ._]?(set)?[ ._]?(id|no|number)?)s?\\W*$"
  ), names)
}

# What instruments and spreadsheets write in place of a number.
missing_words <- paste0(
  "(?i)^(undet.*|no ?c[tq]|n\\.? ?[ad]\\.?|n/a|nan|null|missing|filtered|",
  "#.*|<.*|[-?.]+)$"
)

matches <- function(pattern, text) grepl(pattern, text, perl = TRUE, useBytes = TRUE)

# Allows either decimal mark, Unicode's minus sign, and spaces or apostrophes between thousands.
is_number_text <- function(text) {
  digits <- "[0-9.,]++(?:(?<=[0-9])[ '\\x80-\\xff]+[0-9]{3}[0-9.,]*+)*(?<=[0-9]|[0-9][.])"
  matches(paste0("^\\s*([-+]|\\xe2\\x88\\x92)?", digits, "([eE][-+]?[0-9]+)?\\s*$"), text)
}

is_blank <- function(column) {
  is.na(column) | if (is.character(column)) !nzchar(column) else FALSE
}

# A measurement with invalid fields is mostly numbers, or has only a mark or two beside them.
is_words <- function(column) {
  text <- as.character(column)[!is_blank(column)]
  numbers <- is_number_text(text)
  marks <- unique(text[!numbers])
  !is.numeric(column) && length(marks) > 0 && mean(numbers) < 0.5 &&
    !all(matches(missing_words, marks)) && (length(marks) > 1 || !any(numbers))
}

is_integer_valued <- function(column) {
  all(if (is.numeric(column)) column %% 1 == 0 else matches("^[0-9]*$", column), na.rm = TRUE)
}

is_counter <- function(column) {
  column <- suppressWarnings(as.numeric(iconv(as.character(column), sub = "byte")))
  column[1] %in% 0:1 && isTRUE(all(diff(column) == 1))
}

compute_distinct_fraction <- function(x) length(unique(x[!is_blank(x)])) / length(x)

# Returns the index of the `id` column, if any identifies the rows, and those of the annotation
# (`notes`). `described` are the numeric columns that are known to be annotation.
find_column_roles <- function(columns, described, id = NULL, by_row = TRUE) {
  names <- names(columns)
  non_numeric <- cpp_unusual_columns(columns)
  is_symbol <- matches("(?i)^(gene|(gene[ ._]?)?(symbol|name))$", names[non_numeric])
  is_text <- Map(\(j, is_known) is_known || is_words(columns[[j]]), non_numeric, is_symbol)
  text <- non_numeric[unlist(is_text)]
  # These titles also name samples, so fractions under them are measurements.
  is_weak_title <- names[1] %in% c("X", "V1", "...1") ||
    by_row && matches("(?i)(sample|patient)s?$", names[1])
  is_titled <- is_weak_title || is_id_title(names[1]) || !nzchar(names[1])
  is_first_id <- is_titled &&
    (1 %in% non_numeric && !is_weak_title || is_integer_valued(columns[[1]]))
  numeric_ids <- described[matches(id_names_pattern, names[described])]
  candidates <- sort(unique(c(if (is_first_id) 1L, text, numeric_ids)))
  could_number_rows <- length(setdiff(c(candidates, id), 1)) > 0 &&
    (is_titled || !matches("[0-9]", names[1]))
  counter <- if (could_number_rows && is_counter(columns[[1]])) 1L
  if (is.null(id)) {
    others <- setdiff(candidates, counter)
    # A description is no id, even where each is unique.
    scores <- vapply(.subset(columns, others), compute_distinct_fraction, 1) *
      ifelse(matches("(?i)description|title", names[others]), 0.85, 1)
    id <- utils::head(others[scores >= 0.9 * max(0, scores)], 1)
  }
  list(id = id, notes = sort(setdiff(c(candidates, described, counter), id)))
}
