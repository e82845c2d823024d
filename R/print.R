#' Describe a model
#'
#' `print()` says what was chosen, what was set aside, and how well the model should do.
#' `summary()` adds the reason for each automatic decision, and the best features. The accuracy
#' shown comes from the folds that tuned the model; [cross_validate()] gives one to report.
#'
#' @param x,object A model from [beta_nbc()] or [orkde_nb()].
#' @param ... Ignored.
#' @return `summary()` gives a list of the `description`; the `classes` with their sizes and priors;
#'   the `decisions`, each with its `choice` and, where it was automatic, its `reason`; the tuned
#'   `candidates` with their held-out loss and share of the average; and `top_features`.
#' @examples
#' summary(beta_nbc(Species ~ ., data = iris))
#' @export
print.sturdy_nb <- function(x, ...) {
  fit <- prepare_model(x, "x")
  writeLines(describe_model(fit, describe_choices(fit)))
  invisible(x)
}

#' @rdname print.sturdy_nb
#' @export
summary.sturdy_nb <- function(object, ...) {
  fit <- prepare_model(object, "object")
  choices <- describe_choices(fit)
  reasons <- unname(fit$plan[names(choices)])
  explained <- replace(choices, !is.na(reasons), paste0(choices, ". ", reasons)[!is.na(reasons)])
  parts <- list(
    description = describe_model(fit, explained),
    classes = list2DF(list(class = fit$levels, samples = fit$counts, prior = unname(fit$prior))),
    decisions = list2DF(
      list(decision = names(choices), choice = unname(choices), reason = reasons)
    ),
    candidates = fit$calibration$candidates,
    top_features = top_features(fit, 5)
  )
  structure(parts, class = "summary.sturdy_nb")
}

#' @export
print.summary.sturdy_nb <- function(x, ...) {
  writeLines(x$description)
  if (nrow(x$top_features) == 0) {
    return(invisible(x))
  }
  writeLines(c("", "Best features:"))
  shown <- x$top_features[seq_len(3 + if (nrow(x$classes) <= 3) nrow(x$classes) else 0)]
  print(Filter(function(column) !all(is.na(column)), shown), digits = 3, row.names = FALSE)
  invisible(x)
}

describe_model <- function(fit, choices) {
  classes <- sprintf("%s (%s)", fit$levels, big(fit$counts))
  more <- if (length(classes) > 8) paste("and", length(classes) - 8, "more")
  inner <- fit$calibration
  shortlist <- fit$feature_map$shortlist
  facts <- c(
    Data = sprintf("%s samples, %s features", big(sum(fit$counts)), big(length(fit$features))),
    Shortlist = if (!is.null(shortlist)) paste("these were the best of", big(shortlist$of)),
    Classes = toString(c(utils::head(classes, 8), more)),
    choices,
    describe_adaptation(fit$adaptation),
    `Cut-off` = sprintf("%s from a probability of %.3g", fit$cut_off$positive, fit$cut_off$value),
    Accuracy = if (is.null(inner)) "not estimated; use cross_validate()",
    Accuracy = sprintf(
      "%s, balanced %s%s. This is an inner estimate%s; report cross_validate().",
      percent(inner$accuracy), percent(inner$balanced_accuracy),
      if (is_at_chance(fit)) ": no better than chance" else "",
      if (is.null(fit$adaptation)) "" else " on the training data"
    )
  )
  name <- if (inherits(fit, "beta_nbc")) "Beta naive Bayes" else "Robust kernel naive Bayes"
  labels <- format(paste0("  ", names(facts), ": "), width = 13)
  indent <- strrep(" ", nchar(labels[1]))
  lines <- Map(strwrap, facts, getOption("width"), initial = labels, prefix = indent)
  c(sprintf("%s classifier (%s form)", name, fit$method), unlist(lines, use.names = FALSE))
}

describe_choices <- function(fit) {
  covariates <- sprintf("%s (weight %.2f)", names(fit$covariates$terms), fit$covariates$weight)
  c(
    if (has_genes(fit)) describe_gene_choices(fit),
    Covariates = if (length(covariates) > 0) toString(covariates)
  )
}

describe_gene_choices <- function(fit) {
  inner <- fit$calibration
  kernel <- fit$kernel
  joint <- if (isTRUE(kernel$joint)) "joint, " else ""
  c(
    Scale = if (fit$normaliser$log) "log2" else if (fit$normaliser$negate) "Ct" else "as given",
    Offsets = describe_offsets(fit$normaliser, fit$features[fit$feature_map$references]),
    Beta = if (is.null(kernel) || fit$method == "adaptive") format(fit$beta, digits = 2),
    Kernels = sprintf("%sloss %s, bandwidth %s", joint, kernel$loss, kernel$name),
    Features = describe_features(fit, inner$candidates),
    Cells = if (fit$method == "adaptive") paste(percent(fit$outlying_share, 1), "set aside"),
    Missing = if ("Missing" %in% names(fit$plan)) {
      if (is.null(fit$cell_model$censored)) "cells drop out" else "cells count as low"
    },
    Batches = sprintf("%d, removed", fit$batch_count),
    Labels = sprintf("%d of %d suspect labels set aside", inner$dropped, nrow(inner$suspects))
  )
}

describe_offsets <- function(normaliser, references) {
  if (is.null(normaliser$reference)) {
    return("kept")
  }
  paste(collapse = " ", c(
    if (normaliser$log) "size factors",
    if (normaliser$share < 1) percent(normaliser$share),
    "removed",
    if (length(references) > 0) paste("by", listed(references))
  ))
}

describe_features <- function(fit, candidates) {
  linear <- candidates$share * (candidates$family == "linear")
  toString(c(
    if (length(unique(candidates$size)) < 2) {
      paste(
        if (is.null(fit$whole_array)) "all" else "a panel of", big(length(fit$feature_map$scored))
      )
    } else {
      shares <- tapply(candidates$share, candidates$size, sum)
      best <- big(as.integer(names(which.max(shares))))
      sprintf("sets of the best, led by that of %s (%s of the weight)", best, percent(max(shares)))
    },
    if (sum(linear) > 0 && !is.null(fit$kernel)) paste(percent(sum(linear)), "linear rule"),
    if (sum(linear) > 0) {
      sprintf("mean decorrelation %.2f", stats::weighted.mean(candidates$decorrelate, linear))
    }
  ))
}

describe_adaptation <- function(adaptation) {
  if (is.null(adaptation)) {
    return(NULL)
  }
  shares <- lapply(adaptation$mix[-1], percent)
  mix <- sprintf("%s %s (%s to %s)", adaptation$mix$class, shares$share, shares$lower, shares$upper)
  c(
    Adapted = sprintf(
      "to %s samples, %s of them labelled. Genes shift by %.2g SDs, on %.2g times the scale.",
      big(adaptation$samples), big(adaptation$labelled), adaptation$shift, adaptation$scale
    ),
    Mix = paste0(toString(mix), ", with 90% intervals")
  )
}
