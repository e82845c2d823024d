locate_genes <- function(names, features, arg) {
  unknown <- setdiff(names, features)
  if (length(unknown) > 0 || length(names) == 0) {
    abort("{.arg {arg}} names features that are not in the data: {listed(unknown)}.")
  }
  which(features %in% names)
}

feature_settings <- function(features, names, references, tune) {
  if (is.factor(features)) {
    features <- as.character(features)
  }
  if (identical(features, "auto") || identical(features, "all")) {
    return(list(choose = tune && features == "auto", panel = FALSE))
  }
  if (is.character(features)) {
    return(list(choose = FALSE, panel = TRUE, genes = locate_genes(features, names, "features")))
  }
  if (!is.numeric(features)) {
    abort("{.arg features} must be \"auto\", \"all\", a count or the names of features.")
  }
  count <- check_count(features, 1, length(names) - length(references))
  list(choose = FALSE, panel = TRUE, count = count)
}

# Checks the options that both classifiers share. `normalize` is NULL when it was not given.
common_settings <- function(dataset, method, features, prior, transform, normalize, drop_suspects,
                            tune) {
  method <- check_choice(method, c("adaptive", "published"))
  transform <- check_choice(transform, c("auto", "none", "log2", "ct"))
  adaptive <- method == "adaptive"
  tuned <- check_flag(tune) && adaptive
  y <- dataset$samples$label
  names <- feature_labels(dataset$source)
  normalize <- normalize %||% if (tuned) "auto" else "none"
  if (!is.character(normalize)) {
    abort("{.arg normalize} must be \"auto\", \"none\" or the names of reference genes.")
  }
  by_name <- !identical(normalize, "auto") && !identical(normalize, "none")
  references <- if (by_name) locate_genes(normalize, names, "normalize")
  if (by_name && length(references) == length(names) && !any(features %in% names)) {
    abort(
      "{.arg normalize} names every feature, which leaves none to classify by.",
      "To take the offsets from all features, use {.code normalize = \"auto\"}."
    )
  }
  chosen <- feature_settings(features, names, references, tuned)
  # Mean differences are shrunk only where there are many genes to choose among.
  many <- (tuned && !chosen$panel) * likeness(length(names))
  c(chosen, list(
    method = method, tune = tuned, names = names, normalize = normalize, references = references,
    transform = if (!adaptive && transform == "auto") "none" else transform,
    prior = check_prior(prior %||% class_shares(y), levels(y)), prior_given = !is.null(prior),
    drop_suspects = check_flag(drop_suspects),
    cell_beta = if (!tuned) default_beta,
    shrinkage = many * if (nlevels(y) > 2) 1.5 else 1
  ))
}
