expected <- matrix(
  c(1.5, 2, 3, NA, 5, 6.25),
  2,
  dimnames = list(c("s 1", "2"), c("TP53", "007", "TP53"))
)

test_that("the ways in which people save one table give the same matrix", {
  csv <- c("gene,s 1,2", "TP53,1.5,2", "007,3,", "TP53,5,6.25")
  expect_identical(read_lines(csv), expected)
  expect_identical(read_lines(csv, ext = ".csv.gz"), expected)
  expect_identical(read_lines(paste0("\ufeff", csv[1]), csv[-1], "", sep = "\r\n"), expected)
  expect_identical(read_lines(chartr(",.", ";,", sub("3,$", "3.0,", csv))), expected)
  expect_identical(read_lines("Results of May", "", chartr(",", "\t", csv)), expected)
  expect_identical(read_lines(sub("gene", "", csv)), expected)
  expect_identical(read_lines(paste0(c(csv, ",,"), ",")), expected)
  expect_identical(read_lines(csv[1], paste0(csv[-1], ",")), expected)
  expect_identical(read_lines("Title,,", csv[1:2], "   ", csv[3:4]), expected)
  expect_identical(read_lines(csv, "Total,9.5,8.25"), expected)
  for (sep in c(" ", "\t")) {
    plain <- `dimnames<-`(expected, list(c("1", "2"), c("a", "b", "c")))
    expect_identical(read_lines(capture.output(write.table(t(plain), sep = sep))), plain)
  }
  expect_identical(cells(read_lines(paste0(c("", 1:3), ",", csv))), expected)
  expect_identical(read_expression(write_lines(csv), "columns"), t(expected))
})

test_that("annotation columns are set aside with a message, numeric ones too", {
  file <- write_lines(
    "# Program:featureCounts",
    "Geneid\tChr\tStart\tEnd\tStrand\tLength\ta.bam\tb.bam",
    "100000\t1;1\t5;9\t7;20\t+;+\t1200\t3\t4",
    "2\tX\t30\t90\t-\t800\t5\t3000000000"
  )
  expect_message(x <- read_expression(file), "Length")
  expect_identical(
    cells(x),
    matrix(c(3, 4, 5, 3e9), 2, dimnames = list(c("a.bam", "b.bam"), c("100000", "2")))
  )
  expect_equal(attr(x, "feature_data")$Length, c(1200, 800))
  own <- write_lines("gene,score,a,b", "x,0.1,1,2", "y,0.2,3,4")
  expect_identical(
    rownames(suppressMessages(read_expression(own, annotation = "score"))),
    c("a", "b")
  )
})

test_that("GCT files are read by their declared sizes", {
  rows <- c("TP53\t9\t1.5\t2", "007\t8\t3\t", "TP53\t7\t5\t6.25")
  expect_identical(cells(read_lines("#1.2", "3\t2", "Name\tDescription\ts 1\t2", rows)), expected)
  x <- read_lines(
    "#1.3\t\t",
    "3\t2\t1\t2",
    "id\tgc\ts 1\t2",
    "dose\tna\t1\t2",
    "group\tna\tA\tB",
    rows,
    ext = ".gct.gz"
  )
  expect_identical(cells(x), expected)
  expect_identical(attr(x, "sample_data"), data.frame(dose = 1:2, group = c("A", "B")))
  expect_error(read_lines("#1.2", "4\t2", "Name\tDescription\ts 1\t2", rows), "declares 4 rows")
})

test_that("what is ambiguous or broken is an error that names it", {
  expect_error(read_lines("gene,a,b", "x,1,2", "y,3,n.d.", "z,4,5"), "\"b\".*n.d..*row 2 \\(y\\)")
  expect_error(read_lines("gene,a,b", "x,1,2", "y,3,4", "z,5", "w,6,7"), "one table")
  expect_error(read_lines("a,b,c", "10,1,2", "20,3,4"), "ids or measurements")
  expect_error(read_lines("gene,a,b", "x,1", "y,3,4", "z,5,6", "w,6,7"), "line 2")
  expect_error(read_lines(tabs("gene|a|b", "x|12,345|2", "y|3|4")), "thousands separator")
  qpcr <- c("gene,a,b", "x,21,Undetermined", "y,22,Undetermined", "z,23,Undetermined")
  expect_error(read_lines(qpcr), "na.strings")
  long <- paste(c("gene", rep(c("x", "y", "z"), 3)), c("array", rep(c("a", "b", "c"), each = 3)))
  expect_error(read_lines(paste(long, c("level", 1:9 / 2))), "long table")
  expect_error(read_lines("gene,a_counts,a_tpm", "x,1,2.5", "y,3,4.5"), "\"counts\", \"tpm\"")
  expect_error(read_lines("x,1.5,2.5", "y,3.5,4.5"), "header")
  expect_error(read_lines(character()), "Cannot read")
  expect_error(read_expression("echo no such file"), "path of a file")
})

test_that("ids are kept as typed, and come from the column that identifies the rows", {
  ids <- c("1E3", "1.1", "1.10", "0012")
  expect_identical(colnames(read_lines("id,a,b", paste0(ids, ",1.5,2"))), ids)
  x <- read_lines("class,name,a", paste0(c("pos", "pos", "gene", "gene"), ",g", 1:4, ",1.5"))
  expect_identical(colnames(x), paste0("g", 1:4))
  expect_named(attr(x, "feature_data"), "class")
})

test_that("a compressed file that was cut short is an error, wherever the cut", {
  set.seed(1)
  file <- write_lines("gene,a,b", paste0("g", 1:500, ",", rnorm(500), ",1"), ext = ".csv.gz")
  bytes <- readBin(file, "raw", 1e6)
  for (size in c(sample(20:length(bytes), 10), length(bytes) - 1)) {
    writeBin(bytes[seq_len(size)], file)
    expect_error(read_expression(file), "cut short")
  }
})

test_that("thousands separators are read once the decimal mark is given", {
  file <- write_lines(tabs("gene|a|b", "x|12,345|2", "y|3|1,000.5"))
  expect_equal(as.vector(read_expression(file, dec = ".")), c(12345, 2, 3, 1000.5))
})

test_that("neither the language nor warnings as errors change what is read", {
  plain <- `dimnames<-`(expected, list(c("x", "y"), c("a", "b", "c")))
  # Newer versions warn where the locale leaves no choice of language.
  suppressWarnings(withr::local_language("fr"))
  withr::local_options(warn = 2)
  expect_identical(read_lines(capture.output(write.table(t(plain)))), plain)
})

test_that("a workbook gives what its text gives", {
  skip_if_not_installed("readxl")
  file <- readxl::readxl_example("datasets.xlsx")
  x <- read_expression(file, "columns", sheet = "mtcars", id = FALSE)
  expect_equal(x, as.matrix(`rownames<-`(mtcars, NULL)))
})

test_that("a frame with genes in rows is read as its file is", {
  data <- tiny_study()
  frame <- data.frame(Hugo_Symbol = colnames(data$x), Entrez_Gene_Id = 101:105, t(data$x))
  expect_message(fit <- beta_nbc(frame, data$y, features_in = "rows"), "Entrez_Gene_Id")
  x <- read_lines(capture.output(write.csv(frame, row.names = FALSE)))
  expect_equal(top_features(fit), top_features(beta_nbc(x, data$y)))
  expect_setequal(top_features(fit)$Entrez_Gene_Id, 101:105)
})
