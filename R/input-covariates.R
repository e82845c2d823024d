# Covariates travel with a source, as a list of numbers and factors with an entry for each sample.

# The `values` of the named covariates, and the `columns` of cells that they take up.
find_covariates <- function(names, table) {
  if (!is.null(names) && (!is.character(names) || anyNA(names))) {
    abort("{.arg covariates} must be the names of columns, in the data or its sample annotation.")
  }
  found <- lapply(stats::setNames(nm = unique(names)), named_label, table, "covariates")
  list(values = lapply(found, `[[`, "values"), columns = unlist(lapply(found, `[[`, "column")))
}

as_covariate <- function(values, name) {
  if (is.numeric(values) && NCOL(values) == 1) {
    values <- as.double(values)
    return(replace(values, !is.finite(values), NA))
  }
  if (!is.factor(values) && !is.character(values) && !is.logical(values) || NCOL(values) > 1) {
    abort("Covariate {listed(name)} must hold numbers or categories, not {.cls {class(values)}}.")
  }
  droplevels(as_labels(as.vector(values)))
}

training_covariates <- function(values, y) {
  Map(values, names(values), f = function(own, name) {
    if (identical(as.character(own), as.character(y))) {
      abort("Covariate {listed(name)} holds the labels.")
    }
    own <- as_covariate(own, name)
    if (nlevels(own) > limits$classes) {
      abort("Covariate {listed(name)} has over the limit of {limits$classes} categories.")
    }
    own
  })
}

# The model's covariates in a table of new data, as find_covariates() gives them.
map_covariates <- function(model, table) {
  terms <- model$covariates$terms
  absent <- if (length(terms) > 0) setdiff(names(terms), label_choices(table))
  if (length(absent) > 0) {
    abort(
      "{.arg newdata} lacks the covariates {listed(absent)}.",
      "Add them as columns, or to its sample annotation, with {.code NA} where they are unknown."
    )
  }
  found <- find_covariates(names(terms), table)
  found$values <- Map(found$values, terms, names(terms), f = function(values, term, name) {
    values <- as_covariate(values, name)
    if (is.null(term$levels)) {
      if (nlevels(values) > 0) {
        abort("Covariate {listed(name)} must hold numbers, but it has {listed(levels(values))}.")
      }
      return(as.double(values))
    }
    text <- as_text(values)
    unseen <- setdiff(text, c(term$levels, ""))
    if (length(unseen) > 0) {
      warn(
        "Covariate {listed(name)} is taken as missing where it is {listed(unseen)}.",
        "The model knows {listed(term$levels, 10)}.",
        class = "unseen_level"
      )
    }
    factor(text, term$levels)
  })
  found
}
