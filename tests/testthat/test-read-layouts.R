random_counts <- function() {
  size <- c(sample(2:6, 1), sample(3:150, 1))
  names <- list(paste0("GSM", sample(999, size[1])), paste0("g", sample(9999, size[2])))
  matrix(as.double(rpois(prod(size), 2^runif(prod(size), 0, 12))), size[1], dimnames = names)
}

joined <- function(..., sep = "\t") apply(cbind(...), 1, paste, collapse = sep)
across <- function(..., sep = "\t") paste(c(...), collapse = sep)
interleave <- function(first, second) {
  both <- cbind(first, second)
  both[, order(rep(seq_len(ncol(both) / 2), 2)), drop = FALSE]
}

# Each takes the genes' `ids`, the `samples` and their cells `v` to the lines of a file.
table_writers <- list(
  csv = \(ids, samples, v) c(across("", samples, sep = ","), joined(ids, v, sep = ",")),
  semicolons = \(ids, samples, v) {
    c(across("gene", samples, sep = ";"), joined(ids, array(paste0(v, ",0"), dim(v)), sep = ";"))
  },
  short_header = \(ids, samples, v) c(across(samples, sep = " "), joined(ids, v, sep = " ")),
  gct = \(ids, samples, v) {
    c(
      "#1.2\t\t", across(dim(v), ""), across("Name", "Description", samples),
      joined(ids, "5\" end, left", v, "")
    )
  },
  res = \(ids, samples, v) {
    c(
      across("Description", "Accession", rbind(samples, "")), across("", rbind("", samples)),
      nrow(v), joined("a gene", ids, interleave(v, array("P", dim(v))))
    )
  },
  firehose = \(ids, samples, v) {
    c(
      across("Hybridization REF", rep(samples, each = 2)),
      across("gene", rep(c("raw_counts", "RPKM"), ncol(v))), joined(ids, interleave(v, v / 8))
    )
  },
  illumina = \(ids, samples, v) {
    measures <- paste0(rep(samples, each = 2), c(".AVG_Signal", ".Detection Pval"))
    c(across("PROBE_ID", measures), joined(ids, interleave(v, 1 / (v + 2))))
  },
  maxquant = \(ids, samples, v) {
    header <- across("Majority protein IDs", "Peptides", paste("LFQ intensity", samples))
    c(header, joined(ids, 3, v))
  },
  series = \(ids, samples, v) {
    c(
      paste0("!Series_", c("title", "geo_accession", "summary"), "\t\"GSE1\""),
      across("!Sample_geo_accession", dQuote(samples, FALSE)),
      "!series_matrix_table_begin", across("\"ID_REF\"", dQuote(samples, FALSE)),
      joined(dQuote(ids, FALSE), v), "!series_matrix_table_end"
    )
  },
  collector = \(ids, samples, v) {
    c(
      "File Attributes", across("Sample ID", "", "", samples), "Reporter Counts",
      tabs("Code Class|Name|Accession"), joined("Endogenous", ids, "NM_1", v)
    )
  },
  data_set = \(ids, samples, v) {
    c(
      "^DATABASE = Geo", "^DATASET = GDS1", "!dataset_table_begin",
      across("ID_REF", "IDENTIFIER", samples), joined(ids, "TP53", v), "!dataset_table_end"
    )
  }
)

sample_writers <- list(
  htseq = \(ids, v) joined(c(ids, "__no_feature", "__ambiguous"), c(v, 7, 8)),
  star = \(ids, v) joined(c("N_unmapped", "N_noFeature", ids), c(5, 6, v), 1, 2),
  gdc = \(ids, v) {
    c(
      "# gene-model: GENCODE v36",
      tabs("gene_id|gene_name|unstranded|stranded_first|stranded_second", "N_unmapped||5|5|5"),
      joined(ids, "TP53", v, 1, 2)
    )
  },
  salmon = \(ids, v) {
    c(tabs("Name|Length|EffectiveLength|TPM|NumReads"), joined(ids, 9, 8, v / 4, v))
  },
  kallisto = \(ids, v) {
    c(tabs("target_id|length|eff_length|est_counts|tpm"), joined(ids, 9, 8, v, v / 4))
  },
  rcc = \(ids, v) {
    rows <- joined("Endogenous", ids, "NM_1", v, sep = ",")
    c("<Header>", "<Code_Summary>", "CodeClass,Name,Accession,Count", rows, "</Code_Summary>")
  },
  rsem = \(ids, v) {
    header <- "gene_id|transcript_id(s)|length|effective_length|expected_count|TPM|FPKM"
    c(tabs(header), joined(ids, "t1,t2", 9, 8, v, v / 4, v / 2))
  }
)

write_samples <- function(x, layout, name = "%s.txt") {
  files <- file.path(tempfile(), sprintf(name, rownames(x)))
  for (i in seq_along(files)) {
    dir.create(dirname(files[i]), FALSE, TRUE)
    writeLines(sample_writers[[layout]](colnames(x), x[i, ]), files[i])
  }
  files
}

test_that("random tables come back from each layout, however the file was saved", {
  set.seed(1)
  for (layout in rep(names(table_writers), 4)) {
    x <- random_counts()
    lines <- table_writers[[layout]](colnames(x), rownames(x), t(x))
    lines[1] <- paste0(sample(c("", "\ufeff"), 1), lines[1])
    read <- read_lines(lines, ext = sample(c(".txt", ".gz"), 1), sep = sample(c("\n", "\r\n"), 1))
    expect_identical(cells(read), x, label = layout)
  }
})

test_that("random tables come back from random combinations of separators and margins", {
  set.seed(4)
  for (iteration in 1:60) {
    x <- random_counts() / sample(c(1, 4), 1)
    sep <- sample(c(",", ";", "\t"), 1)
    table <- data.frame(t(x))
    if (runif(1) < 0.5) table <- cbind(note = "a \"b\",\nc", table)
    if (runif(1) < 0.5) table$Total <- colSums(x)
    lines <- capture.output(write.table(
      table, sep = sep, dec = if (sep == ";") "," else ".", qmethod = "double",
      col.names = sample(c(NA, TRUE), 1)
    ))
    above <- sample(c("# A comment", "Table 1", ""), sample(0:3, 1))
    below <- sample(c("* A footnote", ""), sample(0:2, 1))
    read <- read_lines(above, lines, below, sep = sample(c("\n", "\r\n"), 1))
    expect_identical(cells(read), x, label = paste("iteration", iteration))
  }
})

# Returns `bytes` with one random range deleted, repeated, overwritten or cut off.
mutate_bytes <- function(bytes) {
  start <- sample.int(length(bytes), 1)
  range <- start:min(length(bytes), start + rgeom(1, 0.1))
  noise <- c(charToRaw("\t\t\n\n\r\",; #.0-"), as.raw(c(0, 233, 255)))
  switch(sample.int(5, 1),
    c(bytes[-range], as.raw(10)),
    append(bytes, bytes[range], start),
    replace(bytes, range, sample(noise, length(range), TRUE)),
    append(bytes, sample(noise, 1), start),
    bytes[seq_len(start)]
  )
}

test_that("a mutated file gives a result or one of the package's errors", {
  set.seed(5)
  file <- tempfile()
  writers <- c(table_writers, lapply(sample_writers, \(f) \(ids, samples, v) f(ids, v[, 1])))
  for (iteration in seq_len(as.integer(Sys.getenv("STURDYBAYES_FUZZ_COUNT", "150")))) {
    x <- random_counts()[, 1:3]
    lines <- sample(writers, 1)[[1]](colnames(x), rownames(x), t(x))
    bytes <- charToRaw(paste0(lines, "\n", collapse = ""))
    for (k in seq_len(sample.int(3, 1))) bytes <- mutate_bytes(bytes)
    writeBin(bytes, file)
    for (read in list(read_expression, \(file) read_labels(file, rownames(x)[1]))) {
      result <- tryCatch(suppressMessages(read(file)), error = identity, warning = identity)
      expect(
        inherits(result, c("matrix", "factor", "sturdybayes_error")),
        paste(toString(result), "for", encodeString(rawToChar(bytes[bytes != 0])))
      )
    }
  }
})

test_that("a directory of quantifier outputs is read without its logs", {
  set.seed(6)
  x <- random_counts()
  files <- write_samples(x, "salmon", "%s/quant.sf")
  directory <- dirname(dirname(files[1]))
  file.create(file.path(dirname(files), "cmd_info.json"))
  dir.create(file.path(directory, "failed"))
  expect_message(read <- read_expression(directory, values = "NumReads"), "left out \"failed\"")
  expect_identical(read[rownames(x), ], x)
})

test_that("one-sample files are joined, and named after their files or folders", {
  set.seed(2)
  for (layout in names(sample_writers)) {
    for (name in c("%s.txt", "%s/quant.sf")) {
      x <- random_counts()
      expect_identical(cells(quietly(read_expression(write_samples(x, layout, name)))), x)
    }
  }
  files <- write_samples(x, "salmon")
  expect_message(all <- read_expression(dirname(files[1])), "NumReads.*TPM")
  expect_identical(all[rownames(x), ], x)
  expect_identical(cells(read_expression(files, values = "TPM")), x / 4)
  expect_error(read_expression(files, values = "reads"), "\"TPM\", \"NumReads\"")
  other <- write_samples(x[, -1], "salmon")
  expect_error(quietly(read_expression(c(files[1], other[2]))), colnames(x)[1])
})

test_that("salmon and RSEM files agree with tximport", {
  skip_if_not_installed("tximport")
  set.seed(3)
  x <- random_counts()
  for (layout in c("salmon", "rsem")) {
    files <- setNames(write_samples(x, layout), letters[seq_len(nrow(x))])
    by_transcript <- layout == "salmon"
    expected <- suppressMessages(
      tximport::tximport(files, layout, by_transcript, by_transcript, dropInfReps = TRUE)
    )
    expect_equal(cells(quietly(read_expression(files))), t(expected$counts))
    expect_equal(cells(read_expression(files, values = "TPM")), t(expected$abundance))
  }
})

test_that("a GEO series gives its labels, and agrees with GEOquery", {
  data <- tiny_study()
  rownames(data$x) <- samples <- paste0("GSM", 1:20)
  lines <- table_writers$series(colnames(data$x), samples, t(data$x))
  traits <- rbind(paste("disease state:", data$y), paste("age:", 41:60))
  traits[, 2] <- traits[2:1, 2]
  notes <- c(
    joined("!Sample_characteristics_ch1", array(dQuote(traits, FALSE), dim(traits))),
    across("!Sample_platform_id", rep("\"GPL1\"", 20))
  )
  file <- write_lines(append(lines, c("", notes), 3), ext = ".txt.gz")
  x <- read_expression(file)
  expect_equal(attr(x, "sample_data")$age, 41:60)
  expect_equal(scores(beta_nbc(x, "disease state"), x), scores(beta_nbc(data$x, data$y), data$x))
  expect_error(read_lines(head(lines, -1)), "cut short")
  skip_if_not_installed("GEOquery")
  eset <- suppressMessages(GEOquery::getGEO(filename = file, getGPL = FALSE))
  expect_equal(cells(x), t(Biobase::exprs(eset)))
  expect_equal(attr(x, "sample_data")[["disease state"]], eset[["disease state:ch1"]])
})

test_that("a GEO data set agrees with GEOquery", {
  skip_if_not_installed("GEOquery")
  file <- system.file("extdata", "GDS507.soft.gz", package = "GEOquery")
  x <- read_expression(file)
  gds <- suppressMessages(GEOquery::getGEO(filename = file))
  expect_equal(cells(x), t(as.matrix(GEOquery::Table(gds)[rownames(x)])), ignore_attr = TRUE)
  expect_equal(attr(x, "feature_data")$IDENTIFIER, GEOquery::Table(gds)$IDENTIFIER)
  expected <- GEOquery::Columns(gds)$disease.state
  expect_equal(attr(x, "sample_data")[["disease state"]], as.character(expected))
})

test_that("a measure that is in doubt, or a file that holds no table, is an error", {
  header <- tabs("Majority protein IDs|Intensity a|LFQ intensity a")
  expect_error(read_lines(header, tabs("P1|1|2", "P2|3|4")), "\"Intensity\", \"LFQ intensity\"")
  expect_error(read_lines("%%MatrixMarket matrix coordinate", "2 2 1", "1 1 5"), "readMM")
  expect_error(read_lines("^SERIES = GSE1", "!Series_title = A study"), "series matrix")
})
