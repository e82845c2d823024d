# Reads `newdata` and its labels for a fitted model.

as_new_table <- function(newdata, model, assay) {
  if (is.atomic(newdata) && length(dim(newdata)) < 2 && !is.null(newdata)) {
    one_feature <- length(model$features) == 1 && !model$features %in% names(newdata)
    newdata <- if (one_feature) {
      matrix(newdata, dimnames = list(names(newdata), if (model$feature_map$named) model$features))
    } else {
      matrix(newdata, nrow = 1, dimnames = list(NULL, names(newdata)))
    }
    return(list(cells = check_cells(newdata, "newdata"), rebuild = drop, columns = TRUE))
  }
  as_table(newdata, assay, "newdata", usual = model$feature_map$assay)
}

# Returns `newdata` as a table, and as a source with one gene for each of the model's.
map_features <- function(model, newdata, assay = NULL, ids = NULL, adapting = FALSE) {
  if (missing(newdata)) {
    abort("{.arg newdata} is needed: a model does not keep its training data.")
  }
  table <- as_new_table(newdata, model, assay)
  covariates <- map_covariates(model, table)
  table$aside <- covariates$columns
  source <- if (has_genes(model)) {
    check_coverage(model, check_no_text(match_genes(model, table, ids), "newdata"), adapting)
  } else {
    keep_genes(table_source(table, !isTRUE(table$rows)), integer())
  }
  source$covariates <- if (length(covariates$values) > 0) covariates$values
  list(table = table, source = source)
}

# An adapted model does not expect the genes that its cohort lacked.
check_coverage <- function(fit, source, adapting) {
  map <- fit$feature_map
  absent <- is.na(source$genes[map$read])
  absent[absent] <- !map$read[absent] %in% fit$adaptation$absent
  if (!any(absent)) {
    return(source)
  }
  lost <- sum(fit$cell_model$signal[absent])
  lines <- c(
    "{.arg newdata} lacks {sum(absent)} of the model's {length(absent)} features, with
    {percent(lost)} of its signal.",
    "Missing: {listed(fit$features[map$read[absent]])}.",
    case_hint(fit$features[map$read[absent]], source$given$names)
  )
  if (lost > (if (adapting || !is.null(fit$shift_scorer)) 0.9 else 0.5)) {
    abort(lines)
  }
  references <- fit$features[map$references]
  if (length(references) > 0 && all(is.na(source$genes[map$references]))) {
    none <- "{.arg newdata} has none of the model's reference genes: {listed(references)}."
    if (!fit$normaliser$optional) abort(none)
    lines <- c(none, "Without them an offset in a sample goes unnoticed.", if (lost > 0) lines)
  }
  if (adapting) inform(lines) else warn(lines, class = "absent_features")
  source
}

# Labels for the samples of map_features()'s `input`: a vector, or the name of a column.
new_labels <- function(y, input, classes) {
  labels <- if (is_string(y) && !y %in% classes) named_label(y, input$table)$values else y
  as.character(per_sample(labels, input$source, "y"))
}

# As a factor of the model's classes, which they must be.
known_labels <- function(y, input, classes) {
  y <- new_labels(y, input, classes)
  unknown <- setdiff(y[!is.na(y)], c(classes, ""))
  if (length(unknown) > 0) {
    abort("{.arg y} has {listed(unknown)}, but the model's classes are {listed(classes, 10)}.")
  }
  factor(y, classes)
}
