# The layouts that read_expression() supports. The first that fits is used.
# - `first`, `header`: patterns for the file's first line and for its header, joined by tabs.
# - `begin`, `end`: patterns for the lines around the table, or `skip`: the lines above it.
# - `names`: those of a table that has no header. `id`: a pattern for its id column.
# - `measures`: a pattern for the part of a column's name that says what it measures. What is left
#   names the sample; where nothing is, the file does. `rest` is the measure of the other columns,
#   which are otherwise annotation. `value` is the one to take; without it, the user chooses.
# - `count_subheaders`: returns the number of rows between the header and the data, from the lines
#   above. `name_columns` and `get_sample_data` take the preview; see split_header().
# - `samples`: a pattern for the columns that are samples. `refusal`: why it cannot be read.
new_layout <- function(name, first = NULL, header = NULL, begin = NULL, end = NULL, skip = NULL,
                       names = NULL, id = NULL, measures = NULL, rest = NULL, value = NULL,
                       count_subheaders = function(above) 0, name_columns = align_header,
                       get_sample_data = get_subheader_data, samples = NULL, quote = "\"",
                       refusal = NULL) {
  own_arguments()
}

new_quant_layout <- function(name, header, id, measures, value = measures[1], ...) {
  pattern <- paste0("^(", paste(measures, collapse = "|"), ")$")
  new_layout(name, header = header, id = id, measures = pattern, value = value, ...)
}

list_layouts <- function() {
  strands <- c("unstranded", "stranded_first", "stranded_second")
  list(
    new_layout(
      "GCT", "^\"?#1\\.[23]\\b", skip = 2, id = "", quote = "",
      count_subheaders = function(above) parse_gct_size(above)[4]
    ),
    new_layout(
      "GEO series matrix", "^\"?!Series_", begin = "^!series_matrix_table_begin",
      end = "^!series_matrix_table_end", id = "", samples = "^GSM",
      get_sample_data = get_series_data
    ),
    new_layout(
      "GEO data set", "^\\^(DATABASE = Geo\\s*$|DATASET)", begin = "^!dataset_table_begin",
      end = "^!dataset_table_end", id = "", samples = "^GSM", quote = "",
      get_sample_data = get_subset_data
    ),
    new_layout(
      "GEO sample", "^\\^SAMPLE", begin = "^!sample_table_begin", end = "^!sample_table_end",
      id = "", measures = "^VALUE$", quote = ""
    ),
    new_layout(
      "GEO family or platform", "^\\^(DATABASE|SERIES|PLATFORM|Annotation)",
      refusal = "Download the series matrix file, or the data set's SOFT file."
    ),
    new_layout(
      "Matrix Market", "^%%MatrixMarket",
      refusal = "Read it with {.fn Matrix::readMM}; the fitters take that matrix."
    ),
    new_layout(
      "RES", "^Description\tAccession\t[^\t]+\t\t", skip = 0, id = "^Accession$", quote = "",
      count_subheaders = function(above) 2, samples = "^(?!Description$).",
      name_columns = function(header, ...) c(trim_fields(header), ""), get_sample_data = \(...) NULL
    ),
    new_layout(
      "RCC", "^<Header>", begin = "^<Code_Summary>", end = "^</Code_Summary>", id = "^Name$",
      measures = "^Count$"
    ),
    new_layout(
      "RCC Collector", "^\"?File Attributes", begin = "^\"?Reporter Counts", id = "^Name$",
      name_columns = name_collector_columns,
      get_sample_data = \(preview, columns) get_row_data(get_collector_rows(preview), columns)
    ),
    new_layout(
      "Firehose", header = "^Hybridization REF\t", id = "", measures = "(?<=\t).*",
      value = "raw_counts?", get_sample_data = \(...) NULL, name_columns = \(header, preview) {
        names <- align_header(header, preview)
        measures <- unlist(utils::head(preview$subheaders, 1))[seq_along(names)]
        if (is.null(measures)) names else paste0(names, "\t", measures)
      }
    ),
    new_layout(
      "Cuffdiff", header = "^tracking_id\t.*_status\t.*_status$", id = "", value = "count|FPKM",
      measures = "(?<=_)(count(_variance|_[a-z]+_var)?|FPKM|conf_lo|conf_hi)$"
    ),
    new_quant_layout("STAR", "^N_unmapped\t", "", strands, names = c("gene", strands)),
    new_quant_layout(
      "GDC", "^gene_id\t.*unstranded\tstranded_first", "",
      c(strands, paste0(c("tpm", "fpkm", "fpkm_uq"), "_unstranded"))
    ),
    new_quant_layout(
      "GDC miRNA", "^miRNA_ID\tread_count\t", "", c("read_count", "reads_per_million_miRNA_mapped")
    ),
    new_quant_layout("salmon", "^Name\tLength\t.*\tNumReads$", "", c("NumReads", "TPM")),
    new_quant_layout("kallisto", "^target_id\tlength\teff_length\t", "", c("est_counts", "tpm")),
    new_quant_layout("RSEM", "\texpected_count\tTPM\tFPKM", "", c("expected_count", "TPM", "FPKM")),
    new_quant_layout(
      "Cufflinks", "^tracking_id\t.*\tFPKM\tFPKM_conf_lo", "", c("FPKM", "coverage")
    ),
    new_quant_layout(
      "StringTie", "^Gene ID\t.*\tCoverage\tFPKM\tTPM", "", c("TPM", "FPKM", "Coverage")
    ),
    new_quant_layout("GEO sample", "^ID_REF\tVALUE(\t|$)", "", "VALUE"),
    new_layout(
      "MaxQuant", header = "(^|\t)Majority.protein.IDs\t", id = "^(Majority.p|P)rotein.IDs$",
      measures = "^(LFQ.intensity|Reporter.intensity(.corrected|.count)?|Intensity|iBAQ(?!.pep))"
    ),
    new_layout(
      "Illumina", header = "AVG_Signal", value = "AVG_Signal",
      measures =
        "(AVG|MIN|MAX)_Signal|Detection(.Pval(ue)?)?|(BEAD|ARRAY)_STD\\w+|Avg_NBEADS|NARRAYS"
    ),
    new_layout(
      "Illumina", header = "(?i)\t[^\t]*Detection", measures = "(?i)Detection.*", rest = "signal",
      value = "signal"
    ),
    new_layout("table", header = "", measures = measure_words, rest = "other")
  )
}

# In a table of unknown layout, such words show that not every column is a sample.
measure_words <- paste0(
  "(?i)(?<![a-z])((read|raw|norm(ali[sz]ed)?)?[ ._]?counts?|tpm|[fr]pkm|cpm|basemean|",
  "(adj)?[ ._]?[pq][ ._-]?val(ue)?|padj|fdr|log2?[ ._]?(fc|foldchange))",
  "([ ._]([a-z]+[ ._])?(var(iance)?|stdev)$)?(?![a-z])"
)

find_layout <- function(field, text) {
  Find(\(layout) isTRUE(matches(layout[[field]] %||% "$^.", text)), list_layouts())
}

# Returns the counts of rows, samples, annotation columns and annotation rows. Version 1.2 has one
# annotation column and no such row.
parse_gct_size <- function(above) {
  size <- as.numeric(regmatches(above[2], gregexpr("[0-9]+", above[2], useBytes = TRUE))[[1]])
  if (!length(size) %in% c(2, 4)) {
    abort("The second line of a GCT file must give its size, but it is {listed(above[2])}.")
  }
  c(size, 1, 0)[1:4]
}

# Returns the indices of the id and annotation columns.
check_gct_size <- function(above, columns) {
  size <- parse_gct_size(above)
  actual <- c(length(columns[[1]]), length(columns) - 1 - size[3])
  if (any(actual != size[1:2])) {
    abort("The GCT file declares {size[1]} rows and {size[2]} samples, but has {actual[1]} and
      {actual[2]}.")
  }
  seq_len(1 + size[3])
}

# Returns the fields of each of `rows` in the sample `columns`, named by the row's first field.
get_row_data <- function(rows, columns) {
  titles <- sub("^$", "subheader", vapply(rows, `[`, "", 1), useBytes = TRUE)
  stats::setNames(lapply(rows, `[`, columns), make.unique(titles))
}

get_subheader_data <- function(preview, columns) get_row_data(preview$subheaders, columns)

get_collector_rows <- function(preview) {
  rows <- lapply(preview$above, split_line, preview$sep, preview$quote)
  Filter(function(fields) find_last_filled(fields) > 1, rows)
}

# Samples are named by their ids where those are unique, and otherwise by their files.
name_collector_columns <- function(header, preview) {
  rows <- get_collector_rows(preview)
  data <- get_row_data(rows, seq_len(max(0, vapply(rows, find_last_filled, 1)))[-(1:3)])
  ids <- data[["Sample ID"]]
  c(header[1:3], if (isTRUE(compute_distinct_fraction(ids) == 1)) ids else data[["File name"]])
}

# A characteristic is "name: value", and samples need not list theirs in one order. A name that
# occurs in both channels gets a column for each.
get_series_data <- function(preview, columns) {
  lines <- preview$above[matches("^\"?!Sample_", preview$above)]
  rows <- lapply(iconv(lines, "UTF-8", "UTF-8", sub = "byte"), split_line, preview$sep, "\"")
  names(rows) <- sub("^!Sample_", "", vapply(rows, `[`, "", 1))
  rows <- lapply(rows, `[`, 1 + match(preview$names[columns], rows$geo_accession[-1]))
  characteristics <- rows[matches("^characteristics", names(rows))]
  entries <- as.character(unlist(characteristics))
  keys <- ifelse(matches("^[^:]+:", entries), trimws(sub(":.*", "", entries)), NA)
  channels <- rep(sub("characteristics_", "", names(characteristics)), each = length(columns))
  is_shared <- keys %in% stats::na.omit(intersect(keys[channels == "ch1"], keys[channels == "ch2"]))
  keys[is_shared] <- paste0(keys, ":", channels)[is_shared]
  data <- c(lapply(split(seq_along(entries), keys), function(indices) {
    sample <- factor((indices - 1) %% length(columns) + 1, seq_along(columns))
    as.vector(tapply(trimws(sub("^[^:]+:", "", entries[indices])), sample, paste, collapse = "; "))
  }), rows)
  stats::setNames(data, make.unique(as.character(names(data))))
}

get_subset_data <- function(preview, columns) {
  above <- iconv(preview$above, "UTF-8", "UTF-8", sub = "byte")
  get_field <- \(key) trimws(sub("^[^=]*=", "", above[matches(paste0("^!subset_", key), above)]))
  members <- strsplit(get_field("sample_id"), ",")
  subset <- rep(seq_along(members), lengths(members))
  lapply(split(seq_along(subset), get_field("type")[subset]), function(indices) {
    matched <- indices[match(preview$names[columns], unlist(members)[indices])]
    get_field("description")[subset[matched]]
  })
}
