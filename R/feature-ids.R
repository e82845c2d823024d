# Matching features through a table of ids, where the two sides name them differently.

# The pairs of a `model` feature's position and a `new` one's that `ids` links.
id_pairs <- function(ids, model, table, given) {
  if (is_string(ids)) {
    own <- model$feature_map$annotation[[ids]]
    notes <- if (!is.null(table$feature_data)) table$feature_data()
    theirs <- notes[[ids]]
    if (is.null(own) && is.null(theirs)) {
      columns <- c(names(model$feature_map$annotation), names(notes))
      abort(
        "{.arg ids} is {listed(ids)}, but no feature annotation has that column.",
        if (length(columns) > 0) "The columns are {listed(columns, 20)}."
      )
    }
    ids <- list(model$features, own %||% model$features)
    if (length(theirs) == length(given) && !any(as_text(own) %in% given)) given <- theirs
  } else if (length(dim(ids)) == 2 && ncol(ids) == 2) {
    ids <- as.list(as.data.frame(ids))
  } else {
    abort("{.arg ids} must name a column of annotation, or be a table of model ids and new ids.")
  }
  link <- function(names, listed, side) {
    keys <- lapply(list(names, listed), function(own) {
      replace(without_version(as_text(own)), is_blank(as.vector(own)), NA)
    })
    both <- merge(
      data.frame(key = keys[[1]], place = seq_along(names)),
      data.frame(key = keys[[2]], row = seq_along(listed)),
      by = "key", incomparables = NA
    )
    stats::setNames(both[-1], c(side, "row"))
  }
  pairs <- merge(link(model$features, ids[[1]], "model"), link(given, ids[[2]], "new"))
  unique(pairs[order(pairs$model, pairs$new), c("model", "new")])
}

report_links <- function(pairs, model) {
  count <- length(model$features)
  links <- tabulate(pairs$model, count)
  shared <- pairs$new %in% pairs$new[duplicated(pairs$new)]
  inform(
    "Matched {big(sum(links > 0))} of the model's {big(count)} features through {.arg ids}.",
    if (any(links > 1)) "{big(sum(links > 1))} of them take the mean of several new features.",
    if (any(shared)) "{big(length(unique(pairs$model[shared])))} of them share a new feature."
  )
}

# A source with one gene for each of the model's. One with several new features gets their mean.
link_features <- function(source, pairs, model) {
  count <- length(model$features)
  links <- tabulate(pairs$model, count)
  linked <- check_no_text(keep_genes(source, pairs$new), "newdata")
  matched <- keep_genes(linked, match(seq_len(count), pairs$model))
  if (any(links > 1)) {
    cells <- t(source_matrix(linked))
    means <- rowsum(cells, pairs$model, na.rm = TRUE) / rowsum(1 - is.na(cells), pairs$model)
    matched <- keep_genes(new_source(means, FALSE), match(seq_len(count), which(links > 0)))
  }
  replace(matched, "one_to_one", all(links <= 1) && !anyDuplicated(pairs$new))
}
