#' The features that separate the classes best
#'
#' @param fit A model from [beta_nbc()] or [orkde_nb()], or the result of [cross_validate()].
#' @param n How many features to list, at most.
#' @return A data frame, best first. `score` is the feature's relevance relative to the best one.
#'   `stability` is the share of inner folds that also put it among their best `n`, or `NA` for a
#'   model without them. Then come the robust centre in each class, as `centre_<class>`, and the
#'   container's feature annotation.
#'
#'   For a cross-validation, `stability` is the share of its folds that put the feature among their
#'   best `n`. `rank` is its median rank, which is `Inf` if most folds did not use it.
#' @examples
#' leukaemia <- example_leukaemia()
#' top_features(beta_nbc(leukaemia$x, leukaemia$y), 5)
#' @export
top_features <- function(fit, n = 10) {
  if (inherits(fit, "sturdy_cv")) {
    return(stable_features(fit, n))
  }
  fit <- prepare_model(fit)
  ranking <- ranking_of(fit)
  n <- if (identical(n, Inf)) length(ranking$genes) else check_count(n)
  best <- utils::head(seq_along(ranking$genes), n)
  genes <- ranking$genes[best]
  ranks <- ranking$fold_ranks %||% matrix(NA_real_)
  centres <- lapply(seq_along(fit$levels), function(k) fit$estimates$mean[genes, k])
  columns <- c(
    list(
      feature = fit$features[genes],
      score = ranking$relevance[best] / max(ranking$relevance[1], .Machine$double.xmin),
      stability = rowMeans(ranks <= length(best))[best]
    ),
    stats::setNames(centres, paste0("centre_", fit$levels)),
    lapply(fit$feature_map$annotation, `[`, genes)
  )
  list2DF(stats::setNames(columns, make.unique(names(columns))))
}

# Without a screen, features are ranked by their part in the rule.
ranking_of <- function(fit) {
  signal <- fit$cell_model$signal[scored_places(fit)]
  fit$ranking %||% new_ranking(fit$feature_map$scored[order(-signal)], sort(signal, TRUE))
}

stable_features <- function(cv, n) {
  features <- unique(unlist(cv$rankings))
  if (length(features) == 0) {
    abort("This result ranks no features. Cross-validate a model of the package's, on genes.")
  }
  n <- if (identical(n, Inf)) length(features) else check_count(n)
  ranks <- do.call(cbind, lapply(cv$rankings, match, x = features))
  ranks[is.na(ranks)] <- Inf
  stability <- rowMeans(ranks <= n)
  best <- utils::head(order(-stability, -rowMeans(1 / ranks)), n)
  own <- lapply(cv$features, `[`, features[best])
  rank <- apply(ranks[best, , drop = FALSE], 1, stats::median)
  columns <- c(own[1], list(stability = stability[best], rank = rank), own[-1])
  list2DF(stats::setNames(columns, make.unique(names(columns))))
}

#' Each feature's part in each call
#'
#' Splits `predict(type = "score")` into one term for each feature. A feature speaks for the class
#' in which its term is largest; only differences between classes matter. A missing or outlying
#' cell adds nothing, or only what the other genes predict for it.
#'
#' @param fit A model from [beta_nbc()] or [orkde_nb()].
#' @inheritParams predict.sturdy_nb
#' @param samples The names or positions of the samples to explain; by default all.
#' @return A samples by features by classes array, over the features that the model scores and then
#'   its covariates. Its attribute `"offset"` is the log prior plus each class's calibration: for
#'   each sample and class, the sum over features plus the offset is the score. Samples that get no
#'   call are `NA`.
#' @seealso [plot_contributions()]
#' @examples
#' fit <- beta_nbc(Species ~ ., data = iris)
#' parts <- contributions(fit, iris[71, ])
#' parts[1, , ]
#' colSums(parts[1, , ]) + attr(parts, "offset")
#' predict(fit, iris[71, ], type = "score")
#' @export
contributions <- function(fit, newdata, samples = NULL, assay = NULL, threads = NULL, ids = NULL) {
  fit <- prepare_model(fit)
  source <- map_features(fit, newdata, assay, ids)$source
  if (!is.null(samples)) {
    known <- if (is.numeric(samples)) seq_len(n_samples(source)) else source$sample_names
    if (!all(samples %in% known)) {
      abort("{.arg newdata} has no sample {listed(setdiff(samples, known))}.")
    }
    source <- keep_samples(source, match(samples, known))
  }
  if (isTRUE(fit$kernel$joint)) {
    abort("A joint density does not split into terms for single features.")
  }
  features <- c(fit$features[fit$feature_map$scored], names(fit$covariates$terms))
  size <- c(n_samples(source), length(features), length(fit$levels))
  check_limit(prod(size), "memory_cells", "contributions", "Pass fewer samples at a time.")
  result <- score_source(fit, source, new_runner(threads), by_gene = TRUE)
  result$scores[!is.na(result$refusal), ] <- NA
  structure(
    result$scores,
    dim = size, dimnames = list(source$sample_names, features, fit$levels),
    offset = log(fit$prior) + class_bias_of(fit)
  )
}

#' The weights and intercepts of a beta-NBC model
#'
#' On samples with no missing or outlying cell (see [outliers()]), the scores of [predict()] are
#' `x %*% weights` plus `intercept`. The removal of each sample's offset is part of the weights,
#' so reference genes have weights too, and on wide data every gene has a small one. The rule
#' itself has no defence against outliers. For a sample with far cells that mark its class it is
#' close, not exact, since the model leaves those out of the offset.
#' Nor does it rescale a sample or blend in the shift-robust scorer, so for another cohort take the
#' rule of the model from [adapt_model()].
#'
#' If the model takes logs, `x` is `log2(raw / size_factor + pseudocount)`. The weights cancel any
#' constant added to a sample, so the size factor matters only where values are near the
#' pseudocount. For the published form the rule leaves out a term that is the same for all classes.
#'
#' Covariates come last: a row for a number, and one for each level of a factor, named as by
#' [model.matrix()], for which `x` is 1 or 0.
#'
#' @param fit A model from [beta_nbc()].
#' @return A list of `weights`, features by classes, and `intercept`, one for each class and
#'   including the log prior. For a model that takes logs it also has the `pseudocount`.
#' @examples
#' rule <- linear_rule(beta_nbc(Species ~ ., data = iris))
#' rule
#' as.matrix(iris[c(1, 150), 1:4]) %*% rule$weights + rep(rule$intercept, each = 2)
#' @export
linear_rule <- function(fit) {
  fit <- prepare_model(fit)
  if (!inherits(fit, "beta_nbc")) {
    abort("Only a {.fn beta_nbc} model is linear. Use {.fn contributions} for kernel densities.")
  }
  rule <- rule_weights(fit$rule, fit)
  normaliser <- fit$normaliser
  if (!is.null(normaliser$reference)) {
    share <- normaliser$reference[, "share"]
    live <- !is.na(fit$cell_model$range[, "precision"])
    # A lone reference gene is constant once it is subtracted, and is then used as it stands.
    recentred <- fit$method == "adaptive" && any(share[live] > 0)
    share <- proportions(share * (live | !recentred))
    centre <- (if (recentred) fit$cell_model$range else normaliser$reference)[, "centre"]
    total <- normaliser$share * colSums(rule$weights * (normaliser$shifted %||% 1))
    rule$intercept <- rule$intercept + sum(share * centre) * total
    rule$weights <- rule$weights - outer(share, total)
  }
  if (normaliser$negate) {
    rule$weights <- -rule$weights
  }
  covariates <- covariate_weights(fit)
  rule$weights <- rbind(feature_table(rule$weights, fit, fit$feature_map$read), covariates$weights)
  rule$intercept <- rule$intercept + covariates$intercept + log(fit$prior) + class_bias_of(fit)
  c(rule, if (normaliser$log) normaliser["pseudocount"])
}

#' Class centres and scales of a model
#'
#' @param object A model from [beta_nbc()] or [orkde_nb()].
#' @param ... Must be empty.
#' @return A list of features by classes matrices on the model's scale, over a panel's features or
#'   else all of them. `mean` and `sd` are the minimum beta-divergence estimates, without the
#'   samples whose labels lost half of their weight. In the adaptive form a class's `sd` is shrunk
#'   towards the pooled one and never below it; in the published form of [beta_nbc()] it is the
#'   pooled one. For [orkde_nb()] there is also `bandwidth`, over the features that have
#'   densities.
#' @seealso [linear_rule()] for the weights that a tuned model gives to its features.
#' @examples
#' coef(beta_nbc(Species ~ ., data = iris))
#' @export
coef.sturdy_nb <- function(object, ...) {
  check_dots_empty(...)
  fit <- prepare_model(object, "object")
  rule_coef(fit$rule, fit)
}
