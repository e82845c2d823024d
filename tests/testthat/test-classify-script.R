classify <- function(...) {
  script <- system.file("scripts", "classify.R", package = "sturdybayes")
  output <- suppressWarnings(system2(
    file.path(R.home("bin"), "Rscript"),
    shQuote(c(script, ...)),
    stdout = TRUE,
    stderr = TRUE
  ))
  list(status = attr(output, "status") %||% 0L, text = paste(output, collapse = "\n"))
}

test_that("the script trains, saves, loads and writes calls that a spreadsheet keeps as text", {
  withr::local_dir(withr::local_tempdir())
  data <- tiny_study()
  rownames(data$x)[1:2] <- c("=cmd()", "007")
  labels <- c("-ve", "+ve")[data$y]
  write.csv(t(data$x), "cells.csv")
  write.csv(
    data.frame(class = labels, id = rownames(data$x))[20:1, ],
    "sheet.csv",
    row.names = FALSE
  )
  writeLines(c("20 2 1", "# -ve +ve", paste(as.integer(data$y) - 1, collapse = " ")), "labels.cls")

  expect_equal(
    classify("--train", "cells.csv", "--labels", "sheet.csv", "--save", "model.rds")$status,
    0
  )
  expect_equal(classify("--load", "model.rds", "--new", "cells.csv", "--out=calls.csv")$status, 0)
  calls <- read.csv("calls.csv", check.names = FALSE)
  expect_identical(calls$sample[1:2], c("'=cmd()", "007"))
  expect_identical(calls$call, paste0("'", labels))
  expect_equal(
    calls[["prob_+ve"]],
    probs(beta_nbc(data$x, labels), data$x)[, "+ve"],
    tolerance = 1e-5,
    ignore_attr = TRUE
  )
  result <- classify(
    "--train",
    "cells.csv",
    "--labels",
    "labels.cls",
    "--new",
    "cells.csv",
    "--classifier",
    "orkde_nb"
  )
  expect_match(result$text, "s20,'+ve", fixed = TRUE)

  before <- tools::md5sum(list.files(all.files = TRUE, no.. = TRUE))
  failures <- list(
    "no columns of numbers" = c("--load", "model.rds", "--new", "sheet.csv", "--out", "calls.csv"),
    "not a saved" = c("--load", "cells.csv", "--new", "sheet.csv"),
    "would overwrite" = c("--load", "model.rds", "--new", "cells.csv", "--out", "./cells.csv"),
    "trian" = c("--trian", "cells.csv")
  )
  for (cause in names(failures)) {
    result <- classify(failures[[cause]])
    expect_equal(result$status, 1)
    expect_match(result$text, cause)
  }
  expect_identical(tools::md5sum(list.files(all.files = TRUE, no.. = TRUE)), before)
  expect_match(classify("--help")$text, "Usage")
})

test_that("the script trains on batches, and adapts to a cohort with some labels", {
  withr::local_dir(withr::local_tempdir())
  set.seed(1)
  laboratory <- new_laboratories(200, 40)
  write_cohort <- function(x, file) write.csv(t(`rownames<-`(x, paste0("s", 1:40))), file)
  train <- list(laboratory()(c(10, 10)), laboratory(1)(c(10, 10)))
  write_cohort(rbind(train[[1]]$x, train[[2]]$x), "train.csv")
  sheet <- data.frame(id = paste0("s", 1:40), class = train[[1]]$y, site = rep(1:2, each = 20))
  write.csv(sheet, "sheet.csv", row.names = FALSE)
  cohort <- laboratory(1)(c(36, 4))
  write_cohort(2^cohort$x, "new.csv")
  write.csv(sheet[1:3, 1:2], "known.csv", row.names = FALSE)
  result <- classify(
    "--train=train.csv", "--labels=sheet.csv", "--batch-column=site", "--new=new.csv", "--adapt",
    "--new-labels=known.csv", "--out=calls.csv", "--save=model.rds"
  )
  expect_equal(result$status, 0)
  expect_equal(read.csv("calls.csv")$call, as.character(cohort$y))
  expect_output(print(readRDS("model.rds")), "40 samples, 3 of them labelled")
})

test_that("the script reads Latin-1 cycle thresholds, and adapts their model to expression", {
  withr::local_dir(withr::local_tempdir())
  data <- tiny_study()
  rownames(data$x)[1] <- "Zo\u00eb"
  write.csv2(t(35 - data$x), "train.csv", fileEncoding = "latin1")
  write.csv2(t(data$x), "new.csv", fileEncoding = "latin1")
  writeLines(iconv(c("id,class", paste0(rownames(data$x), ",", data$y)), "UTF-8", "latin1"),
    "sheet.csv",
    useBytes = TRUE
  )
  result <- classify(
    "--train=train.csv", "--labels=sheet.csv", "--transform=ct", "--encoding=latin1", "--dec=,",
    "--new=new.csv", "--adapt", "--new-transform=none", "--out=calls.csv"
  )
  expect_equal(result$status, 0)
  expect_equal(read.csv("calls.csv")$call, as.character(data$y))
})

test_that("the script cross-validates a panel, saves its threshold, and matches ids", {
  withr::local_dir(withr::local_tempdir())
  data <- tiny_study()
  write.csv(t(data$x), "train.csv")
  write.csv(t(`colnames<-`(data$x, LETTERS[1:5])), "new.csv")
  write.csv(data.frame(probe = colnames(data$x), gene = LETTERS[1:5]), "ids.csv", row.names = FALSE)
  write.csv(data.frame(id = rownames(data$x), class = data$y), "sheet.csv", row.names = FALSE)
  training <- c("--train=train.csv", "--labels=sheet.csv", "--features=2", "--positive=B")
  result <- classify(training, "--folds=4", "--sensitivity=0.9", "--save=model.rds")
  expect_match(result$text, "4 folds.*Positive class: +B.*Threshold")
  set.seed(1)
  cv <- cross_validate(data$x, data$y, folds = 4, features = 2)
  expect_equal(readRDS("model.rds")$cut_off$value, choose_threshold(cv, "B", sensitivity = 0.9))
  classify(
    "--load=model.rds", "--new=new.csv", "--ids=ids.csv", "--positive=A", "--threshold=0",
    "--out=calls.csv"
  )
  expect_equal(read.csv("calls.csv")$call, rep("A", 20))
  expect_match(classify(training, "--sensitivity=0.9", "--save=model.rds")$text, "needs --folds")
})
