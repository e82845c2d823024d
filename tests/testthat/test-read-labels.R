labels_of <- function(lines, ..., ext = ".txt") read_labels(write_lines(lines, ext = ext), ...)
expected <- factor(c(`007` = "ill", b = "well", c = "ill"))

test_that("the ways in which people save a sheet give the same labels", {
  csv <- c("id,class", "007,ill", "b,well", "c,ill")
  sheets <- list(
    csv, chartr(",", ";", csv), c("# Study 1", "#STRING,STRING", "#1,1", csv), paste0(csv, ","),
    c("Samples of May", "", csv, ","), c(paste0("\ufeff", csv[1]), paste0(csv[-1], "\r")),
    c("class", chartr(",", " ", csv[-1])), paste0(c("", 1:3), ",", csv)
  )
  for (lines in sheets) {
    expect_identical(labels_of(lines, "class"), expected)
    expect_identical(labels_of(lines, samples = c("c", "007", "b")), expected[c(3, 1, 2)])
  }
  expect_identical(labels_of(csv, "CLASS"), expected)
  expect_error(labels_of(csv, "ill"), "Choose the labels")
  expect_identical(labels_of(csv[-1], samples = names(expected)), expected)
  partly <- factor(c(b = "well", d = NA, c = "ill"))
  expect_identical(labels_of(csv, samples = names(partly)), partly)
  expect_identical(labels_of(csv, classes = "ill"), factor(expected, "ill"))
  expect_error(labels_of(csv, classes = "sick"), "\"sick\"")
  expect_error(labels_of(csv, samples = c("x", "y")), "No column")
  expect_error(labels_of(c(csv, "b,ill"), samples = "b"), "different labels to \"b\"")
  expect_error(labels_of(paste0(csv, c(",sex", ",f", ",m", ",f"))), "\"class\", \"sex\"")
})

test_that("row numbers give way to ids, and two columns of ids that disagree are an error", {
  sheet <- data.frame(id = c(3, 1, 2), class = c("x", "y", "z"))
  written <- function(...) capture.output(write.csv(...))
  expect_equal(as.character(labels_of(written(sheet), "class", 1:3)), c("y", "z", "x"))
  both <- written(cbind(sheet, slot = 1:3), row.names = FALSE)
  expect_error(labels_of(both, "class", 1:3), "\"id\", \"slot\"")
  expect_equal(as.character(labels_of(both, "class", 1:3, id = "slot")), sheet$class)
})

test_that("a CLS file is read where its two readings agree, and otherwise on request", {
  cls <- function(..., codes = NULL) {
    as.character(labels_of(c("3 2 1", ...), codes = codes, ext = ".cls"))
  }
  expect_equal(cls("# TUMOR NORMAL", "0 1 1"), c("TUMOR", "NORMAL", "NORMAL"))
  expect_equal(cls("#TUMOR NORMAL", "NORMAL TUMOR NORMAL"), c("NORMAL", "TUMOR", "NORMAL"))
  expect_equal(cls("a b a"), c("a", "b", "a"))
  expect_error(cls("# TUMOR NORMAL", "1 0 0"), "1 = NORMAL.*1 = TUMOR")
  expect_equal(cls("# TUMOR NORMAL", "1 0 0", codes = "position")[1], "NORMAL")
  expect_equal(cls("# TUMOR NORMAL", "1 0 0", codes = "first_seen")[1], "TUMOR")
  expect_error(cls("# TUMOR NORMAL", "0 1"), "numbers of samples")
})
