#!/usr/bin/env Rscript
# Classifies the samples in an expression table. Run with --help for the options.

fail <- function(...) stop(..., call. = FALSE)

is_file <- function(path) !is.null(path) && file.exists(path)
as_number <- function(text) if (!is.null(text)) suppressWarnings(as.numeric(text))
as_list <- function(text) unlist(strsplit(as.character(text), ","))

parse_arguments <- function(words) {
  option <- function(name, value, help, ...) {
    optparse::make_option(paste0("--", name), metavar = value, help = help, ...)
  }
  options <- list(
    option("train", "FILE", "Training table, or a directory of one-sample files"),
    option("labels", "FILE", "A sample sheet with a column of ids, or a .cls file in table order"),
    option("label-column", "NAME", "The column of classes, in the sheet or the table's annotation"),
    option("classes", "A,B", "The classes to keep; other samples are left out"),
    option("codes", "HOW", "How a .cls file's numbers name its classes: position or first_seen"),
    option("values", "NAME", "The measure to read, where a file has several"),
    option("encoding", "NAME", "The encoding of the tables and sheets (default: UTF-8)"),
    option("dec", "MARK", "The tables' decimal mark, where it is ambiguous"),
    option("transform", "HOW", "For the training values: auto (default), none, log2 or ct"),
    option("batch-column", "NAME", "The sheet's column of training cohorts or batches"),
    option("classifier", "NAME", "beta_nbc (default) or orkde_nb"),
    option("features", "N|A,B", "Make a panel: of the best N features, or of those named"),
    option("folds", "N", "Cross-validate with N folds, or by batch, and report the result"),
    option("group-column", "NAME", "The sheet's column of samples that must share a fold"),
    option("seed", "N", "The seed that deals the folds (default: 1)", default = "1"),
    option("positive", "CLASS", "The class that the test is to detect"),
    option("threshold", "NUMBER", "Call --positive from this probability"),
    option("sensitivity", "NUMBER", "With --folds, choose the threshold for this sensitivity"),
    option("specificity", "NUMBER", "With --folds, choose the threshold for this specificity"),
    option("load", "MODEL", "Use a saved model instead of training"),
    option("new", "FILE", "Table of samples to classify"),
    option("ids", "FILE|NAME", "Match features by a table of model and new ids, or by annotation"),
    option("adapt", NULL, "Adapt the model to the new samples' cohort", action = "store_true"),
    option("new-labels", "FILE", "With --adapt, a sheet that labels some of the new samples"),
    option("new-transform", "HOW", "With --adapt, for the new values: auto (default), ct or none"),
    option(
      "out", "FILE", "Where to write the CSV of calls and probabilities (default: the screen)"
    ),
    option("save", "MODEL", "Save the fitted or adapted model"),
    option("features-in", "WHERE", "rows (default) or columns", default = "rows"),
    option("min-prob", "NUMBER", "Make no call below this probability", default = "0")
  )
  usage <- "%prog (--train FILE --labels FILE | --load MODEL) [--new FILE] [options]"
  given <- optparse::parse_args(optparse::OptionParser(usage, options), words)
  check_arguments(given)
  given
}

check_arguments <- function(given) {
  has <- function(names) names %in% names(given)
  training <- has(c(
    "train", "labels", "batch-column", "group-column", "classifier", "features", "folds",
    "transform"
  ))
  if (if (has("load")) any(training) else !training[1] || !any(has(c("labels", "label-column")))) {
    fail("Give either --train with --labels or --label-column, or --load. See --help.")
  }
  if (!has("new") && !any(has(c("save", "folds")))) {
    fail("Give --new, --save or --folds.")
  }
  needs <- c(
    out = "new", ids = "new", adapt = "new", `new-labels` = "adapt", classes = "labels",
    threshold = "positive", sensitivity = "positive", specificity = "positive",
    sensitivity = "folds", specificity = "folds", `new-transform` = "adapt"
  )
  lacking <- needs[has(names(needs)) & !has(needs)]
  if (length(lacking) > 0) {
    fail("--", names(lacking)[1], " needs --", lacking[1], ".")
  }
  if (sum(has(c("threshold", "sensitivity", "specificity"))) > 1) {
    fail("Give only one of --threshold, --sensitivity and --specificity.")
  }
  inputs <- c("train", "labels", "new", "new-labels", "load", if (is_file(given[["ids"]])) "ids")
  files <- unlist(given[c(inputs, "save", "out")])
  is_output <- names(files) %in% c("save", "out")
  needed <- ifelse(is_output, dirname(files), files)
  if (!all(file.exists(needed))) {
    fail("No such file or folder: ", needed[!file.exists(needed)][1])
  }
  paths <- normalizePath(
    file.path(normalizePath(dirname(files)), basename(files)),
    mustWork = FALSE
  )
  clash <- duplicated(paths) & is_output
  if (any(clash)) fail("Writing ", files[clash][1], " would overwrite another of the files.")
}

train <- function(options) {
  classifier <- c(options$classifier, "beta_nbc")[1]
  if (!classifier %in% c("beta_nbc", "orkde_nb")) {
    fail("--classifier must be beta_nbc or orkde_nb.")
  }
  x <- read_cells(options$train, options)
  column <- function(name) {
    if (is.null(options[["labels"]]) || is.null(name)) {
      return(name)
    }
    sturdybayes::read_labels(options[["labels"]], name, rownames(x), encoding = options$encoding)
  }
  y <- options[["label-column"]]
  if (!is.null(options[["labels"]])) y <- read_classes(options[["labels"]], x, options)
  features <- as_list(c(options[["features"]], "auto")[1])
  if (length(features) == 1) features <- utils::type.convert(features, as.is = TRUE)
  run <- function(fun, ...) {
    batch <- column(options[["batch-column"]])
    fun(
      x, y, ..., features = features, batch = batch, groups = column(options[["group-column"]]),
      transform = c(options[["transform"]], "auto")[1]
    )
  }
  fit <- run(getExportedValue("sturdybayes", classifier))
  if (is.null(options[["folds"]])) {
    return(fit)
  }
  set.seed(as_number(options[["seed"]]))
  cv <- suppressMessages(run(
    sturdybayes::cross_validate,
    fitter = classifier, folds = as_number(options[["folds"]]), positive = options[["positive"]]
  ))
  # The screen may be taken by the table of calls.
  report <- if (is.null(options[["new"]]) || !is.null(options[["out"]])) stdout() else stderr()
  writeLines(utils::capture.output(summary(cv)), report)
  rates <- lapply(options[intersect(c("sensitivity", "specificity"), names(options))], as_number)
  if (length(rates) == 0) {
    return(fit)
  }
  threshold <- do.call(sturdybayes::choose_threshold, c(list(cv), rates))
  writeLines(paste("Threshold:", signif(threshold, 4)), report)
  sturdybayes::set_threshold(fit, options[["positive"]], threshold)
}

read_cells <- function(file, options) {
  sturdybayes::read_expression(
    file, options[["features-in"]],
    values = options[["values"]], encoding = options[["encoding"]], dec = options[["dec"]]
  )
}

read_classes <- function(file, x, options) {
  sturdybayes::read_labels(
    file, options[["label-column"]], rownames(x),
    classes = as_list(options[["classes"]]), encoding = options[["encoding"]],
    ignore = c(options[["batch-column"]], options[["group-column"]]), codes = options[["codes"]]
  )
}

read_ids <- function(ids) {
  if (is_file(ids)) data.table::fread(file = ids, header = FALSE, colClasses = "character") else ids
}

adapt <- function(fit, x, ids, options) {
  sheet <- options[["new-labels"]]
  y <- if (!is.null(sheet)) read_classes(sheet, x, options[names(options) != "classes"])
  transform <- c(options[["new-transform"]], "auto")[1]
  sturdybayes::adapt_model(fit, x, y, ids = ids, transform = transform)
}

# A spreadsheet would run these as formulas; it shows them as text behind an apostrophe.
as_plain_text <- function(text) {
  sub("^([-=+@\t\r])", "'\\1", as.character(text))
}

classify <- function(fit, x, ids, options) {
  quietly <- function(value) suppressMessages(suppressWarnings(value))
  calls <- stats::predict(fit, x, min_prob = as_number(options[["min-prob"]]), ids = ids)
  prob <- quietly(stats::predict(fit, x, type = "prob", ids = ids))
  colnames(prob) <- paste0("prob_", colnames(prob))
  checks <- quietly(sturdybayes::outliers(fit, x, ids = ids))$samples
  data.frame(
    sample = as_plain_text(if (is.null(names(calls))) seq_along(calls) else names(calls)),
    call = as_plain_text(calls),
    signif(prob, 6),
    checks[c("flagged", "reason")],
    check.names = FALSE,
    row.names = NULL
  )
}

# The file appears complete or not at all.
write_whole <- function(path, write) {
  draft <- tempfile(".partial", dirname(path))
  on.exit(unlink(draft))
  write(draft)
  if (!file.rename(draft, path)) fail("Could not write ", path)
}

main <- function(words) {
  options <- parse_arguments(words)
  loadNamespace("sturdybayes")
  fit <- if (is.null(options$load)) {
    train(options)
  } else {
    tryCatch(readRDS(options$load), error = function(e) NULL)
  }
  if (!inherits(fit, "sturdy_nb")) {
    fail(options$load, " is not a saved sturdybayes model.")
  }
  if (!is.null(options[["threshold"]])) {
    fit <- sturdybayes::set_threshold(fit, options[["positive"]], as_number(options[["threshold"]]))
  }
  ids <- read_ids(options[["ids"]])
  file <- options[["new"]]
  x <- if (!is.null(file)) read_cells(file, options)
  if (isTRUE(options$adapt)) {
    fit <- adapt(fit, x, ids, options)
  }
  calls <- if (!is.null(x)) classify(fit, x, ids, options)
  if (!is.null(options$save)) {
    write_whole(options$save, function(draft) saveRDS(fit, draft))
  }
  if (!is.null(options$out)) {
    write_whole(options$out, function(draft) data.table::fwrite(calls, draft))
  } else if (!is.null(calls)) {
    data.table::fwrite(calls, "")
  }
}

options(warn = 1, rlang_backtrace_on_error = "none")
main(commandArgs(trailingOnly = TRUE))
