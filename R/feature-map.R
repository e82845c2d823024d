# How new data are matched to the model's `features`.
# - `named`, `genes_in_columns`, `assay`: how the training data came.
# - `annotation`: plain columns about the features.
# - `read`, `scored`, `references`: the positions of the features that predict() reads, of those
#   that the rule scores, and of those few that give each sample's offset.
# - `shortlist`: where a large study was cut to these features, their `places` and how many it was
#   `of`; or NULL.
new_feature_map <- function(named, genes_in_columns, assay, annotation, read, scored, references,
                            shortlist = NULL) {
  own_arguments()
}

fit_feature_map <- function(dataset, read, scored, references) {
  source <- dataset$source
  map <- dataset$feature_map %||% new_feature_map(
    !is.null(source$feature_names), source$genes_in_columns, dataset$assay,
    plain_annotation(dataset), NULL, NULL, NULL
  )
  replace(map, c("read", "scored", "references"), list(read, scored, as.integer(references)))
}

# Plain columns only, so that a model holds no object from another package.
plain_annotation <- function(dataset) {
  plain <- Filter(\(column) is.atomic(column) && is.null(dim(column)), as.list(dataset$annotation))
  lapply(plain, `[`, dataset$source$genes)
}

# Repeated names pair up in order where both sides have equally many. Otherwise the order says
# nothing, so each such feature that the model reads takes the mean of the new ones of its name.
# `matched` is `source` with the features at `indices`.
resolve_repeats <- function(matched, source, indices, model) {
  names <- source$feature_names
  if (!anyDuplicated(names) && !anyNA(indices)) {
    return(matched)
  }
  new_names <- names[indices[match(model$features, model$features)]]
  unequal <- c(new_names[is.na(indices)], names[setdiff(seq_along(names), indices)])
  repeated <- intersect(which(new_names %in% setdiff(unequal, NA)), model$feature_map$read)
  if (length(repeated) == 0) {
    return(matched)
  }
  inform(
    "{.arg newdata} and the training data have different numbers of features named
    {listed(unique(new_names[repeated]))}. The mean of the new ones is used."
  )
  copies <- split(seq_along(names), match(names, names))
  links <- as.list(indices)
  links[repeated] <- copies[as.character(match(new_names[repeated], names))]
  pairs <- data.frame(model = rep(seq_along(links), lengths(links)), new = unlist(links))
  link_features(source, pairs[!is.na(pairs$new), ], model)
}

by_position <- function(table, orientations, model) {
  shortlist <- model$feature_map$shortlist
  width <- shortlist$of %||% length(model$features)
  for (genes_in_columns in orientations) {
    source <- table_source(table, genes_in_columns)
    if (is.null(source$feature_names) && n_genes(source) == width) {
      return(keep_genes(source, shortlist$places %||% TRUE))
    }
  }
}

by_ids <- function(table, orientations, model, ids) {
  sources <- lapply(orientations, table_source, table = table)
  pairs <- lapply(sources, function(source) {
    table$feature_data <- table$feature_data %||% function() source$annotation
    id_pairs(ids, model, table, as.character(source$feature_names))
  })
  best <- which.max(vapply(pairs, nrow, 1L))
  if (nrow(pairs[[best]]) == 0) {
    abort(
      "{.arg ids} links no feature of the model to one of {.arg newdata}.",
      "The model has {listed(model$features, 3)}; {.arg newdata} has
      {listed(sources[[1]]$feature_names, 3)}. A table has the model's ids first."
    )
  }
  report_links(pairs[[best]], model)
  link_features(sources[[best]], pairs[[best]], model)
}

# Ids of another species, or from another tool, often differ in nothing else.
case_hint <- function(expected, given) {
  fold <- function(names) toupper(iconv(names, sub = "byte"))
  if (mean(fold(expected) %in% fold(given)) > 0.5) {
    "The names differ only in their case. If they are the same features, pair them with {.arg ids}."
  }
}

match_genes <- function(model, table, ids) {
  orientations <- xor(model$feature_map$genes_in_columns, c(FALSE, TRUE))
  if (isTRUE(table$rows) || isTRUE(table$columns) || length(table$aside) > 0) {
    orientations <- !isTRUE(table$rows)
  }
  best <- if (!is.null(ids)) {
    by_ids(table, orientations, model, ids)
  } else if (!model$feature_map$named) {
    by_position(table, orientations, model)
  }
  for (genes_in_columns in if (is.null(best)) orientations) {
    source <- table_source(table, genes_in_columns)
    if (identical(source$feature_names, model$features)) {
      best <- source
      break
    }
    found <- match_names(model$features, source$feature_names, name_keys)
    if (sum(!is.na(found)) > sum(!is.na(best$genes))) {
      best <- keep_genes(source, found)
      best$given <- list(names = source$feature_names, found = found, source = source)
      if (!anyNA(found)) break
    }
  }
  if (is.null(best)) {
    abort_no_match(lapply(orientations, table_source, table = table), model)
  }
  if (!is.null(best$given)) {
    best <- resolve_repeats(best, best$given$source, best$given$found, model)
  }
  best
}

abort_no_match <- function(sources, model) {
  source <- sources[[1]]
  abort(
    "No feature of {.arg newdata} matches the model's {length(model$features)} features.",
    if (model$feature_map$named) {
      "The model has {listed(model$features, 3)}."
    } else {
      "The training features had no names, so new data must have as many, also without names."
    },
    if (is.null(source$feature_names)) {
      "{.arg newdata} has {n_genes(source)} features and no names for them."
    } else {
      "{.arg newdata} has {listed(source$feature_names, 3)}."
    },
    case_hint(model$features, unlist(lapply(sources, `[[`, "feature_names"))) %||%
      "If they are ids of another kind, match them with {.arg ids}."
  )
}
