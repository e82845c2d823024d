# Finds a table's decimal mark, and converts the fields that fread() left as text.

# Returns a pattern for a number whose thousands are separated by `mark`, and that ends in `suffix`.
make_grouped_pattern <- function(mark, suffix = "") {
  sprintf("^[-+]?[1-9][0-9]{0,2}(%s[0-9]{3})+%s$", mark, suffix)
}

# Returns the decimal mark that the numeric `fields` prove, or NULL if they prove neither or both.
# "1,5", "1.234,500" and "1.234.567" each prove a comma; "1,234" proves nothing.
infer_decimal_mark <- function(fields) {
  is_proven <- function(mark, other) {
    marked <- fields[matches(paste0(mark, "[0-9]+([eE][-+]?[0-9]+)?$"), fields)]
    !all(matches(make_grouped_pattern(mark), marked)) ||
      any(matches(make_grouped_pattern(other, paste0(other, "[0-9]{3}")), fields))
  }
  fields <- fields[matches("[.,]", fields)]
  marks <- c(".", ",")[c(is_proven("[.]", ","), is_proven(",", "[.]"))]
  if (length(marks) == 1) marks
}

abort_ambiguous_mark <- function(field, mark) {
  abort(
    "{listed(mark)} in {listed(field)} could be a decimal mark or a thousands separator.",
    "Give the decimal mark with {.code dec = \".\"} or {.code dec = \",\"}."
  )
}

# Among counts such as 724, 4.416 may be 4416. `fields` are the previewed ones.
check_fractions <- function(columns, fields, dec) {
  if (!any(matches("^[1-9][0-9]{0,2}$", fields)) || any(matches("[0-9]{4}", fields))) {
    return()
  }
  values <- abs(as.double(unlist(Filter(is.double, columns), use.names = FALSE)))
  fractions <- values[which(values != round(values))]
  could_be_grouped <- fractions > 1 & abs(fractions - round(fractions, 3)) < 1e-9
  if (length(fractions) > 0 && all(could_be_grouped, values < 1000, na.rm = TRUE)) {
    abort_ambiguous_mark(sub(".", dec, sprintf("%.3f", fractions[1]), fixed = TRUE), dec)
  }
}

# Returns `column` as numbers. If `dec` is certain, the other mark may separate thousands.
parse_numbers <- function(column, name, ids, dec, is_certain) {
  text <- as.character(column)
  numbers <- rep(NA_real_, length(text))
  is_plain <- dec == "." & validUTF8(text)
  numbers[is_plain] <- suppressWarnings(as.numeric(text[is_plain]))
  rows <- which(is.na(numbers) & !is.na(text))
  rows <- rows[!matches("^\\s*(NA|#?N/A|n/a|null|NULL)?\\s*$", text[rows])]
  fields <- trimws(check_encoding(text[rows]), whitespace = "[\\h\\v]")
  fields <- sub(intToUtf8(0x2212), "-", `Encoding<-`(fields, "UTF-8"), fixed = TRUE)
  other <- setdiff(c(".", ","), dec)
  mark <- sprintf("[\\h'\\p{Pf}%s]", if (is_certain) other else "")
  pattern <- make_grouped_pattern(mark, sprintf("([%s][0-9]*)?", dec))
  is_grouped <- grepl(pattern, fields, perl = TRUE)
  fields[is_grouped] <- gsub(mark, "", fields[is_grouped], perl = TRUE)
  numbers[rows] <- suppressWarnings(as.numeric(chartr(paste0(dec, other), ".?", fields)))
  row <- rows[is.na(numbers[rows]) & !is.nan(numbers[rows])][1]
  if (!is.na(row)) {
    if (is_number_text(text[row]) && matches(sprintf("[%s]", other), text[row]) && !is_certain) {
      abort_ambiguous_mark(text[row], other)
    }
    abort(
      "Column {listed(name)} has {listed(text[row])}, which is not a number, in row
      {row}{toString(sprintf(' (%s)', ids[row]))}.",
      if (matches("[0-9]", text[row]) && !matches(missing_words, text[row])) {
        "Write it without units, and with the decimal mark {.arg dec}, which is {listed(dec)}."
      } else {
        "If it marks a missing value, pass it in {.arg na.strings}."
      }
    )
  }
  numbers
}

# Returns annotation as numbers if all of it is numbers without leading zeros that stay distinct.
convert_annotation <- function(column) {
  if (!is.character(column)) {
    return(column)
  }
  column[column %in% c("", "NA")] <- NA
  text <- unique(column[!is.na(column)])
  is_numeric <- all(matches("^-?(0|[1-9][0-9]*)([.][0-9]+)?([eE][-+][0-9]+)?$", text))
  is_lossless <- is_numeric && !anyDuplicated(as.numeric(text))
  if (is_lossless) utils::type.convert(column, as.is = TRUE) else column
}
