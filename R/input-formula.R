# The right side's names, and whether each is added or taken away. terms() overflows the stack
# on thousands of columns, so the sum is walked in a loop.
formula_terms <- function(side, sign = TRUE) {
  parts <- list()
  while (is.call(side) && length(side) == 3 && as.character(side[[1]])[1] %in% c("+", "-")) {
    parts[[length(parts) + 1]] <- formula_terms(side[[3]], sign == identical(side[[1]], quote(`+`)))
    side <- side[[2]]
  }
  first <- if (is.name(side)) {
    stats::setNames(sign, as.character(side))
  } else if (is.call(side) && identical(side[[1]], quote(`(`))) {
    formula_terms(side[[2]], sign)
  } else if (!is.numeric(side)) {
    abort(
      "The formula may only add and remove columns, but it has {.code {deparse1(side)}}.",
      "Compute that term as a column of the data first."
    )
  }
  c(first, unlist(rev(parts)))
}

formula_label <- function(formula, table) {
  if (length(formula) != 3) {
    abort("The formula needs the labels on its left side, as in {.code class ~ .}.")
  }
  if (is.name(formula[[2]])) {
    return(named_label(as.character(formula[[2]]), table))
  }
  used <- lapply(stats::setNames(nm = all.vars(formula[[2]])), function(name) {
    if (name %in% label_choices(table)) named_label(name, table)
  })
  used <- used[lengths(used) > 0]
  list(
    values = eval(formula[[2]], lapply(used, `[[`, "values"), environment(formula)),
    column = unlist(lapply(used, `[[`, "column"), use.names = FALSE)
  )
}

# The terms that are not expression values: all beside a dot, and otherwise those that are sample
# annotation or not numbers.
formula_covariates <- function(formula, table) {
  terms <- formula_terms(formula[[3]])
  added <- setdiff(names(terms)[terms], c(".", names(terms)[!terms], all.vars(formula[[2]])))
  if ("." %in% names(terms)) {
    return(intersect(added, label_choices(table)))
  }
  notes <- if (!is.null(table$sample_data)) names(table$sample_data())
  cells <- if (is.data.frame(table$cells) && !table$rows) table$cells
  unusual <- .subset(cells, cpp_unusual_columns(cells))
  intersect(added, c(notes, names(Filter(Negate(is_number_column), unusual))))
}

# `others` are the names of columns, such as an id, that are in the data but are not features.
formula_features <- function(formula, source, others) {
  terms <- formula_terms(formula[[3]])
  if (identical(terms, c(. = TRUE))) {
    return(source)
  }
  unknown <- setdiff(names(terms), c(".", source$feature_names, others))
  if (length(unknown) > 0) {
    abort("The formula names columns that are not in the data: {listed(unknown)}.")
  }
  added <- if ("." %in% names(terms)) source$feature_names else names(terms)[terms]
  keep_genes(source, which(source$feature_names %in% setdiff(added, names(terms)[!terms])))
}
