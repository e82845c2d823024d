# Labelled data, whatever container they came in.
# - `source`: the cells; see input-source.R.
# - `samples`: each one's `label`, and its `group`, `batch` and `fold` or NULL.
# - `annotation`: the container's columns about its features, and `assay`: the one in use.
# During a fit it also has the `feature_map` of the user's data and, once they are cut to a
# shortlist, whether they were `mostly_zero`.
new_dataset <- function(source, samples, annotation, assay) {
  structure(own_arguments(), class = "sturdy_dataset")
}

subset_dataset <- function(dataset, rows) {
  dataset$source <- keep_samples(dataset$source, rows)
  dataset$samples <- lapply(dataset$samples, `[`, rows)
  dataset
}

smallest_class <- 3

label_choices <- function(table) {
  notes <- if (!is.null(table$sample_data)) names(table$sample_data())
  c(notes, if (!isTRUE(table$rows)) colnames(table$cells))
}

# The `values` of a column of sample annotation, or of the cells, which then gives its `column`.
named_label <- function(name, table, arg = "y") {
  choices <- label_choices(table)
  column <- which(choices == name)
  if (length(column) != 1) {
    abort(
      "{.arg {arg}} is {listed(name)}, but {length(column)} columns have that name.",
      "The columns are {listed(choices, 20)}."
    )
  }
  notes <- if (!is.null(table$sample_data)) table$sample_data()
  if (column <= length(notes)) {
    return(list(values = unname(notes[[column]])))
  }
  column <- column - length(notes)
  cells <- table$cells
  values <- if (is.data.frame(cells)) .subset2(cells, column) else as.vector(cells[, column])
  list(values = unname(values), column = column)
}

# Characters are sorted bytewise, so that the order of classes is the same in every locale.
as_labels <- function(y) {
  if (!is.factor(y)) {
    classes <- unique(y)
    keys <- if (is.character(y)) `Encoding<-`(enc2utf8(classes), "bytes") else classes
    y <- factor(y, levels = classes[order(keys, method = "radix")])
  }
  factor(y, levels = levels(y)[!is.na(levels(y)) & nzchar(levels(y))], ordered = FALSE)
}

# Labels that differ only in case, spacing, final punctuation or Unicode form are probably one class
# written in several ways, unless the user has `declared` them all. They are not merged, because
# genotypes such as "Aa" and "aa" are distinct. `remedy` says how to declare them.
check_label_variants <- function(classes, declared, remedy) {
  text <- iconv(enc2utf8(classes), "UTF-8", "UTF-8", sub = "byte")
  keys <- utf8::utf8_normalize(text, map_case = TRUE, map_compat = TRUE)
  keys <- gsub("\\s|[.,;:]+\\s*$", "", keys)
  variants <- classes[keys %in% intersect(keys[duplicated(keys)], keys[!classes %in% declared])]
  if (length(variants) > 0) {
    abort(
      "The labels {listed(variants, 10)} differ only in case, spacing, punctuation or Unicode
      form.",
      paste0("Correct them or, if they are different classes, ", remedy, ".")
    )
  }
}

# Whether `table` has its features in rows. Unless `features_in` is given, it does if the names of
# `y` are mostly those of its columns, and none of its rows'.
has_features_in_rows <- function(table, y, features_in) {
  if (check_choice(features_in, c("columns", "rows")) == "rows" || isTRUE(table$rows)) {
    return(TRUE)
  }
  samples <- if (length(features_in) > 1 && is.atomic(y) && !is_numbering(names(y))) names(y)
  is_transposed <- !is.null(samples) && !any(samples %in% rownames(table$cells)) &&
    sum(samples %in% colnames(table$cells)) > min(length(samples), ncol(table$cells)) / 2
  if (is_transposed) {
    inform("The names of {.arg y} are column names of {.arg x}, so its rows are read as features.")
  }
  is_transposed
}

check_classes <- function(y) {
  counts <- tabulate(y, nlevels(y))
  if (any(counts == 0)) {
    inform("Dropped unused levels of the labels: {listed(levels(y)[counts == 0])}.")
    y <- droplevels(y)
    counts <- counts[counts > 0]
  }
  if (nlevels(y) < 2) {
    abort("The labels need at least two classes, but they have {nlevels(y)}: {listed(levels(y))}.")
  }
  check_limit(nlevels(y), "classes", "classes", "The labels should be classes, not measurements.")
  small <- levels(y)[counts < smallest_class]
  if (length(small) > 0) {
    abort(
      "Each class needs at least {smallest_class} samples. These have fewer: {listed(small)}.",
      "Merge such a class with another, or set its labels to {.code NA} to leave it out."
    )
  }
  y
}

# A column that merely repeats the labels would make any model look perfect.
drop_label_copies <- function(source, y) {
  is_copy <- function(j) {
    column <- .subset2(source$data, j)
    is.atomic(column) && identical(as.character(as_labels(unname(column))), as.character(y))
  }
  copies <- unlist(lapply(Filter(is_copy, source$text_columns), function(j) {
    which(source$genes == j)
  }))
  numbers <- if (all(levels(y) %in% c("FALSE", "TRUE"))) as.logical(levels(y)) else levels(y)
  numbers <- suppressWarnings(as.numeric(numbers))
  if (!anyNA(numbers) && in_memory(source)) {
    readable <- keep_samples(source, which(!is.na(y)))
    if (length(source$text_columns) > 0) {
      readable$genes[readable$genes %in% source$text_columns] <- NA
    }
    copies <- c(copies, cpp_genes_equal_to(readable, numbers[y[!is.na(y)]]))
  }
  if (length(copies) == 0) {
    return(source)
  }
  inform("Left out {listed(source$feature_names[copies] %||% copies)}: it holds the labels.")
  keep_genes(source, -copies)
}

sample_labels <- function(source) {
  source$sample_names %||% as.character(source$samples)
}

feature_labels <- function(source) source$feature_names %||% sprintf("V%d", source$genes)

# The arguments that give a value for each sample, by their field among a dataset's `samples`.
design_arguments <- c(group = "groups", batch = "batch", fold = "folds")

# The `values` of an argument that is a vector or the name of a column, and that `column`.
resolve_column <- function(value, arg, table) {
  if (is_string(value)) named_label(value, table, arg) else list(values = value)
}

# `design` lists such arguments by their field. Cross-validation hands fitters a part of data that
# it has already read.
as_dataset <- function(x, y, data, features_in, assay, design, covariates = NULL) {
  if (inherits(x, "sturdy_dataset")) {
    return(x)
  }
  formula <- if (inherits(x, "formula")) x
  if (!is.null(formula)) {
    x <- data %||% y %||% abort("A formula needs {.arg data}.")
  } else if (!is.null(data)) {
    abort("{.arg data} is only for use with a formula.")
  }
  table <- as_table(x, assay, if (is.null(formula)) "x" else "data")
  if (!is.null(assay) && is.null(table$assay) && !is.numeric(assay)) {
    abort("{.arg assay} is only for an ExpressionSet or a SummarizedExperiment with named assays.")
  }
  table$rows <- has_features_in_rows(table, y, features_in)
  label <- if (is.null(formula)) {
    resolve_column(y %||% table$label, "y", table)
  } else {
    covariates <- c(covariates, formula_covariates(formula, table))
    formula_label(formula, table)
  }
  design <- Filter(Negate(is.null), design)
  args <- design_arguments[names(design)]
  design <- Map(function(value, arg) resolve_column(value, arg, table), design, args)
  covariates <- find_covariates(covariates, table)
  table$aside <- c(label$column, unlist(lapply(design, `[[`, "column")), covariates$columns)
  source <- table_source(table, !table$rows)
  if (!is.null(formula)) {
    source <- formula_features(formula, source, label_choices(table))
  }
  y <- as_labels(per_sample(label$values, source, "y"))
  if (is.character(label$values)) check_label_variants(levels(y), NULL, "pass {.arg y} as a factor")
  if (source$genes_in_columns) {
    source <- drop_label_copies(source, y)
  }
  source$covariates <- if (length(covariates$values) > 0) training_covariates(covariates$values, y)
  annotation <- if (!is.null(table$feature_data)) table$feature_data() else source$annotation
  if (length(source$annotation) > 0) {
    inform("Read as annotation, not measurements: {listed(names(source$annotation), 10)}.")
  }
  samples <- c(list(label = y), Map(\(own, arg) per_sample(own$values, source, arg), design, args))
  labelled_samples(new_dataset(check_no_text(source, "x"), samples, annotation, table$assay))
}

labelled_samples <- function(dataset) {
  if (n_genes(dataset$source) + length(dataset$source$covariates) == 0) {
    abort("The data have no features.")
  }
  dataset <- without_unlabelled(dataset)
  dataset$samples$label <- check_classes(dataset$samples$label)
  dataset
}

without_unlabelled <- function(dataset) {
  unlabelled <- sample_labels(dataset$source)[is.na(dataset$samples$label)]
  if (length(unlabelled) > 0) {
    inform("Left out {length(unlabelled)} sample{?s} with no label: {listed(unlabelled)}.")
    dataset <- subset_dataset(dataset, which(!is.na(dataset$samples$label)))
  }
  for (field in names(design_arguments)) {
    lacking <- sample_labels(dataset$source)[is.na(dataset$samples[[field]])]
    if (length(lacking) > 0) {
      abort("{.arg {design_arguments[[field]]}} is missing for {listed(lacking)}.")
    }
  }
  dataset
}
