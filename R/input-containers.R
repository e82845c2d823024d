# Every container becomes a table: `cells`, whether features are known to be in its `rows`, its
# `names`, and functions that give its `sample_data` and `feature_data` and `rebuild` it around new
# cells. `usual` is the assay to take when `assay` is NULL and there is a choice.
as_table <- function(x, assay, arg, usual = NULL) {
  if (isS4(x)) {
    load_class_package(x)
  }
  if (isS4(x) && methods::is(x, "ExpressionSet")) {
    return(eset_table(x, assay, usual))
  }
  if (isS4(x) && methods::is(x, "SummarizedExperiment")) {
    return(experiment_table(x, assay, usual))
  }
  if (inherits(x, c("DGEList", "EList", "EListRaw"))) {
    return(list_table(x))
  }
  table <- list(cells = check_cells(x, arg), rebuild = identity)
  # As read_expression() leaves them.
  for (name in intersect(c("sample_data", "feature_data"), names(attributes(x)))) {
    table[[name]] <- attribute_reader(x, name)
  }
  table
}

attribute_reader <- function(x, name) {
  notes <- attr(x, name)
  function() notes
}

# Their bits are not those of doubles.
from_integer64 <- function(x) {
  check_installed("bit64", "use 64-bit integers")
  structure(as.double(x), dim = dim(x), dimnames = dimnames(x))
}

# A saved S4 object can be read without the package that gives it meaning.
load_class_package <- function(x) {
  package <- attr(class(x), "package")
  if (!is.null(package) && package != ".GlobalEnv") {
    check_installed(package, paste("use an object of class", class(x)[1]))
  }
}

check_cells <- function(x, arg) {
  if (is.data.frame(x)) {
    wide <- Filter(function(j) inherits(.subset2(x, j), "integer64"), cpp_unusual_columns(x))
    for (j in wide) x[[j]] <- from_integer64(x[[j]])
    return(x)
  }
  if (inherits(x, "integer64")) {
    x <- from_integer64(x)
  }
  if (isS4(x) && methods::is(x, "Matrix")) {
    return(Reduce(methods::as, c("dMatrix", "generalMatrix", "CsparseMatrix"), x))
  }
  if (length(dim(x)) != 2 || isS4(x) && !methods::is(x, "DelayedArray")) {
    abort(
      "{.arg {arg}} must be a matrix, a data frame or an expression container, not
      {.cls {class(x)}}."
    )
  }
  type <- if (isS4(x)) DelayedArray::type(x) else typeof(x)
  if (!type %in% c("double", "integer", "logical") || is.factor(x)) {
    abort(
      "{.arg {arg}} must hold numbers, but its cells are
      {if (type == 'character') 'text' else type}.",
      "One text column or cell turns a whole matrix into text. Pass a data frame instead."
    )
  }
  x
}

choose_assay <- function(assay, choices, usual) {
  unasked <- if (length(choices) == 1) choices else intersect(usual, choices)
  if (is.null(assay) && length(unasked) > 0) {
    return(unasked[1])
  }
  if (is_number(assay) && assay %in% seq_along(choices)) {
    return(choices[assay])
  }
  if (!is_string(assay) || !assay %in% choices) {
    abort("Choose an assay with {.arg assay}: the data have {listed(choices, 20)}.")
  }
  assay
}

eset_table <- function(x, assay, usual) {
  elements <- x@assayData
  assay <- choose_assay(assay, sort(names(elements)), c(usual, "exprs"))
  list(
    cells = check_cells(elements[[assay]], assay),
    rows = TRUE,
    assay = assay,
    sample_data = function() x@phenoData@data,
    feature_data = function() x@featureData@data,
    rebuild = function(cells) {
      # An environment is shared with the caller's object.
      if (is.environment(elements) && !environmentIsLocked(elements)) {
        x@assayData <- list2env(as.list(elements), parent = emptyenv())
      }
      Biobase::assayDataElementReplace(x, assay, cells)
    }
  )
}

experiment_table <- function(x, assay, usual) {
  names <- SummarizedExperiment::assayNames(x)
  usual <- c(usual, if (methods::is(x, "DESeqDataSet")) "counts")
  assay <- choose_assay(assay, names %||% seq_along(SummarizedExperiment::assays(x)), usual)
  list(
    cells = check_cells(SummarizedExperiment::assay(x, assay, withDimnames = FALSE), "assay"),
    names = dimnames(x),
    rows = TRUE,
    assay = if (is.character(assay)) assay,
    sample_data = function() as.list(SummarizedExperiment::colData(x)),
    feature_data = function() as.list(SummarizedExperiment::rowData(x)),
    rebuild = function(cells) {
      SummarizedExperiment::`assay<-`(x, assay, withDimnames = FALSE, value = cells)
    }
  )
}

list_table <- function(x) {
  slot <- if (inherits(x, "DGEList")) "counts" else "E"
  list(
    cells = check_cells(x[[slot]], slot),
    rows = TRUE,
    sample_data = function() x[["samples"]] %||% x[["targets"]],
    feature_data = function() x[["genes"]],
    label = if (slot == "counts" && length(unique(x[["samples"]]$group)) > 1) "group",
    rebuild = function(cells) {
      if (slot == "counts") {
        change <- colSums(cells - x[[slot]], na.rm = TRUE)
        x[["samples"]]$lib.size <- x[["samples"]]$lib.size + unname(change)
      }
      `[[<-`(x, slot, cells)
    }
  )
}

# The table's `aside` are the positions of columns that are neither ids nor features.
table_source <- function(table, genes_in_columns) {
  cells <- table$cells
  label <- unique(table$aside)
  if (is.data.frame(cells)) {
    return(frame_source(cells, genes_in_columns, label))
  }
  source <- new_source(cells, genes_in_columns, names = table$names %||% dimnames(cells))
  if (length(label) > 0) keep_genes(source, -label) else source
}

# Sets the cells at the rows and columns in `at`, in a copy of any kind of table.
replace_cells <- function(cells, at, values) {
  fit_type <- function(target, new) {
    whole <- !is.double(target) && all(new == round(new) & abs(new) <= .Machine$integer.max)
    if (whole) as.integer(new) else new
  }
  if (length(values) == 0) {
    return(if (data.table::is.data.table(cells)) data.table::copy(cells) else cells)
  }
  if (is.data.frame(cells)) {
    columns <- unclass(cells)
    for (own in split(seq_along(values), at[, 2])) {
      j <- at[own[1], 2]
      columns[[j]][at[own, 1]] <- fit_type(columns[[j]], values[own])
    }
    cells <- `class<-`(columns, class(cells))
    return(if (data.table::is.data.table(cells)) data.table::copy(cells) else cells)
  }
  if (inherits(cells, "DelayedArray")) {
    # The changes stay in memory, as a sparse layer over the untouched file.
    layer <- function(x) {
      DelayedArray::DelayedArray(Matrix::sparseMatrix(at[, 1], at[, 2], x = x, dims = dim(cells)))
    }
    repaired <- cells - layer(as.double(cells[at])) + layer(values)
    return(`dimnames<-`(repaired, dimnames(cells)))
  }
  cells[at] <- if (isS4(cells)) values else fit_type(cells, values)
  cells
}
