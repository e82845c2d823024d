two_samples <- matrix(c(1.5, 2.5, 4, 3.5), 2, dimnames = list(c("a", "b"), c("TP53", "MYC")))
two_sample_lines <- c("gene,a,b", "TP53,1.5,2.5", "MYC,4,3.5")

read_with <- function(lines, ...) suppressMessages(read_expression(write_lines(lines), ...))

test_that("a row of counts above a table of counts is data, whatever its attributes", {
  for (symbols in list(c("TP53", "MYC"), c("", ""))) {
    ids <- c("gene-dnaA", "BID")
    x <- read_lines(paste(ids, symbols, c(148, 670), sep = "\t"), tabs("__no_feature||9"))
    expect_equal(x[1, ], setNames(c(148, 670), ids))
  }
  expect_equal(ncol(read_lines(tabs('"G1":"001"|4', '"G1":"002"|5', "_empty|3"))), 2)
  expect_equal(ncol(read_with(c("x,1,,", "y,1,2,3", "z,4,5,7"), header = FALSE)), 3)
  expect_error(read_lines("ENSG1,TP53,148,7", "ENSG2,MYC,670,8"), "header = FALSE")
  expect_equal(rownames(read_lines("marker,symbol,148,7", "ENSG2,MYC,670,8")), c("148", "7"))
})

test_that("a first sample is not taken for the ids", {
  for (name in c("Sample1", "Patient1", "Sample", "V1", "Myeloid", "Gene KO")) {
    x <- read_lines(paste0(name, ",b,symbol"), "1.5,2.5,TP53", "4,3.5,MYC")
    expect_identical(cells(x), `rownames<-`(two_samples, c(name, "b")))
    expect_equal(rownames(read_lines(paste0(name, ",b"), "1.5,2.5", "4,3.5")), c(name, "b"))
  }
  expect_equal(nrow(read_lines("Sample1,Sample2,symbol", "1,5,TP53", "2,7,MYC")), 2)
  expect_equal(rownames(read_with(c("sample,a", "1.1,5", "1.10,7"), "columns")), c("1.1", "1.10"))
  expect_error(read_lines("Sample1,Sample2", "15,25", "40,35"), "id = FALSE")
  expect_error(read_lines("gene,a,", two_sample_lines[-1]), "does not name every column")
})

test_that("annotation is recognised by its name, and a sum or mean by its values", {
  for (name in c("Total", "Mean", "start_position", "Gene start (bp)", "Gene % GC content")) {
    x <- read_lines(paste0(two_sample_lines, ",", c(name, 7, 9)))
    expect_identical(cells(x), two_samples)
    expect_named(attr(x, "feature_data"), name)
  }
  x <- read_lines(paste0(two_sample_lines, ",", c("is_control", TRUE, FALSE)))
  expect_identical(cells(x), two_samples)
  set.seed(1)
  values <- matrix(rpois(150, 400), 50, dimnames = list(paste0("g", 1:50), c("a", "b", "c")))
  tables <- list(
    cbind(values, Summe = rowSums(values), Mittel = round(rowMeans(values), 1)),
    cbind(AveExpr = rowMeans(values), values)
  )
  for (table in tables) {
    lines <- capture.output(write.csv(table))
    expect_equal(cells(read_lines(lines)), t(values))
    expect_equal(read_with(lines, annotation = character()), t(table))
  }
  expect_equal(nrow(read_lines("gene,a,b,c", "x,1,2,3", "y,2,4,6", "z,3,6,9")), 3)
})

test_that("variances are not samples", {
  measures <- c(
    "count", "count_variance", "count_uncertainty_var", "count_dispersion_var", "status"
  )
  lines <- tabs(
    paste(c("tracking_id", paste0(rep(c("a_", "b_"), each = 5), measures)), collapse = "|"),
    "TP53|1.5|9|8|7|OK|2.5|9|8|7|OK", "MYC|4|9|8|7|OK|3.5|9|8|7|OK"
  )
  expect_identical(cells(read_with(lines)), two_samples)
  expect_identical(cells(read_with(lines, values = "count")), two_samples)
  lines <- c("gene,a_tpm,a_tpm_var,b_tpm,b_tpm_var", "TP53,1.5,9,2.5,9", "MYC,4,9,3.5,9")
  expect_identical(cells(read_with(lines, values = "tpm")), two_samples)
})

test_that("rows that are not features are left out, with a message", {
  under_header <- c("EWEIGHT,1,1", "class,0,1", "tissue,liver,lung", ",ng/ml,-", ",-,-")
  under_table <- c(
    "_empty,7,8", "* log2 scale", "Values are log2,,", "Source: GEO, RMA", "Total,5.5,6", "Notes:"
  )
  for (line in c(under_header, under_table)) {
    file <- write_lines(append(two_sample_lines, line, if (line %in% under_header) 1 else 3))
    expect_message(x <- read_expression(file), "Left out|annotation")
    expect_identical(cells(x), two_samples)
  }
  x <- read_lines(append(two_sample_lines, "class,0,1", 1))
  expect_equal(attr(x, "sample_data")$class, 0:1)
  expect_equal(ncol(read_lines(two_sample_lines, "EGFR,,")), 3)
  grades <- c("grade,sample,g1", paste0(c("average", "poor"), ",s", 1:4, ",1.5"))
  expect_equal(nrow(read_with(grades, "columns")), 4)
  expect_error(read_lines(two_sample_lines, "EGFR,1"), "line 4")
  x <- read_lines(tabs("Hybridization REF|a|b", "A1BG|0|0", "MYC|4|3.5"))
  expect_equal(dimnames(x), list(c("a", "b"), c("A1BG", "MYC")))
})

test_that("descriptions and group titles above the header are skipped", {
  above <- c("Table S1,,", paste0("Key ", 1:11, ",its meaning,"), ",,", ",Tumour,Tumour")
  expect_identical(read_lines(above, two_sample_lines), two_samples)
  expect_identical(read_lines("Samples,2", "Genes,2", two_sample_lines), two_samples)
})

test_that("a separator in a number is read where the table proves its meaning", {
  counts <- c("gene,a,b", "x,724,4.416", "y,1.601,12")
  expect_error(read_lines(counts), "dec = ")
  expect_error(read_lines(chartr(",.", ";,", counts)), "dec = ")
  expect_equal(as.vector(read_with(counts, dec = ",")), c(724, 4416, 1601, 12))
  expect_equal(as.vector(read_with(counts, dec = ".")), c(724, 4.416, 1.601, 12))
  for (number in c("4 415,7", "4\u00a0415,7", "4.415,7", "4,415.7", "4'415.7")) {
    expect_equal(as.vector(read_lines("gene;a;b", paste0("x;", number, ";2"))), c(4415.7, 2))
  }
  expect_identical(read_lines("gene,a,b", 'TP53,"1,5","2,5"', 'MYC,4,"3,5"'), two_samples)
  expect_error(read_lines(two_sample_lines, "x,3 ng,2"), "without units")
})

test_that("parsing options are checked, and apply to the whole file", {
  expect_error(read_with(two_sample_lines, select = c(1, 3, 2)), "Unknown argument \"select\"")
  expect_error(read_with(two_sample_lines, skip = -1), "`skip`")
  x <- read_with(c("gene,a,b", "null,n.d.,NA", "y,null,2"), na.strings = "n.d.")
  expect_equal(x, matrix(c(NA, NA, NA, 2), 2, dimnames = list(c("a", "b"), c("null", "y"))))
  text <- "gene,contr\u00f4le\nx,1\n"
  file <- tempfile()
  writeBin(iconv(text, "UTF-8", "latin1", toRaw = TRUE)[[1]], file)
  expect_error(read_expression(file), "encoding = ")
  expect_equal(rownames(read_expression(file, encoding = "Latin-1")), "contr\u00f4le")
  writeBin(iconv(paste0("\ufeff", text), "UTF-8", "UTF-16LE", toRaw = TRUE)[[1]], file)
  expect_equal(rownames(read_expression(file)), "contr\u00f4le")
})

test_that("a zip file of one table is read", {
  skip_if(!nzchar(Sys.which("zip")), "zip is not installed")
  archive <- tempfile(fileext = ".zip")
  utils::zip(archive, write_lines(two_sample_lines), "-jq", zip = "zip")
  expect_identical(read_expression(archive), two_samples)
  utils::zip(archive, write_lines("A second file"), "-jq", zip = "zip")
  expect_error(read_expression(archive), "must hold one file")
})

test_that("Excel's numbers are written as it shows them, without loss", {
  text <- format_excel_column(list(879, 1e5, 1.6, "1.0", NA, 1 / 3))
  expect_equal(text[1:5], c("879", "100000", "1.6", "1.0", NA))
  expect_identical(as.double(text[6]), 1 / 3)
})

test_that("a quoted GCT file loses its quotes", {
  lines <- tabs("#1.2", "2|2", '"Name"|"Note"|"a"|"b"', '"TP53"|"x"|1.5|2.5', '"MYC"|"y"|4|3.5')
  expect_identical(cells(read_lines(lines)), two_samples)
})

test_that("GEO characteristics stay as written, with a column for each channel", {
  x <- read_lines(tabs(
    "!Series_title|A study", "!Sample_geo_accession|GSM1|GSM2",
    paste0("!Sample_characteristics_ch1|", c(
      "sex: F|sex: F", "clone: 1.10|clone: 1.1", "case: 007|case: 12", "dose: 0.50|dose: 2",
      "tissue: reference|tissue: reference"
    )),
    "!Sample_characteristics_ch2|tissue: tumour|tissue: normal", "!series_matrix_table_begin",
    "ID_REF|GSM1|GSM2", "x|1|2", "!series_matrix_table_end"
  ))
  expected <- list(
    sex = c("F", "F"), clone = c("1.10", "1.1"), case = c("007", "12"), dose = c(0.5, 2),
    `tissue:ch1` = c("reference", "reference"), `tissue:ch2` = c("tumour", "normal")
  )
  expect_equal(as.list(attr(x, "sample_data"))[names(expected)], expected)
})

test_that("NanoString's RCC files and Collector sheets are read", {
  directory <- withr::local_tempdir()
  for (sample in c("a", "b")) {
    writeLines(c(
      "<Header>", "FileVersion,1.7", "</Header>", "<Code_Summary>",
      "CodeClass,Name,Accession,Count",
      paste0("Endogenous,", c("TP53", "MYC"), ",NM_1,", 2 * two_samples[sample, ]),
      "</Code_Summary>", "<Messages>", "</Messages>"
    ), file.path(directory, paste0(sample, ".RCC")))
  }
  expect_identical(cells(read_expression(directory)), 2 * two_samples)
  x <- read_lines(tabs(
    "File Attributes||||", "File name|||f1|f2", "Sample ID|||a|b", "Lane ID|||1|2",
    "Reporter Counts||||", "Code Class|Name|Accession||", "Positive|TP53|NM_1|3|5",
    "Negative|MYC|NM_2|8|7"
  ))
  expect_identical(cells(x), 2 * two_samples)
  expect_equal(attr(x, "sample_data")[["Lane ID"]], 1:2)
})

test_that("labels keep their spelling, and variants of one label are an error", {
  read_classes <- function(labels, ...) {
    rows <- paste0("s", seq_along(labels), ",", labels, ",\"a\nb, c\"")
    file <- write_lines("id,class,note", rows)
    as.character(read_labels(file, "class", ...))
  }
  expect_equal(read_classes(c("null", "HER2+", "HER2-", "N/A")), c("null", "HER2+", "HER2-", NA))
  expect_equal(read_classes(c("n\u00e9", "ne\u0301")), c("n\u00e9", "n\u00e9"))
  expect_error(read_classes(c("tumour", "TUMOUR", "tumour.")), "TUMOUR.*tumour.*tumour[.]")
  expect_equal(read_classes(c("Aa", "aa"), classes = c("Aa", "aa")), c("Aa", "aa"))
  data <- tiny_study()
  y <- c("Aa", "aa")[data$y]
  expect_error(beta_nbc(data$x, y), "as a factor")
  expect_setequal(beta_nbc(data$x, factor(y))$levels, y)
})
