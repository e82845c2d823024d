#' Classify new samples
#'
#' Features are matched by name, on whichever margin of `newdata` has the names, and by position
#' only when neither side has names. Ensembl versions and changes by [make.names()] or Seurat do not
#' matter. Repeated names pair up in order; where their counts differ, the mean of the new features
#' of that name is used. Extra features are ignored. A tuned model imputes missing and
#' outlying cells from the sample's other genes; in a panel or an untuned model they drop out.
#' A sample's result never depends on the other samples in `newdata`.
#'
#' For a tuned model that removes offsets, a sample's scale does not matter: it may be logged or
#' not, in any base, or z-scored. The further its genes are shifted from the training data, as on
#' another platform, the more of its score comes from the shift-robust scorer, a correlation with
#' each class over marker genes. That scorer gives lower probabilities and, unless a `prior` was
#' given, uses equal priors. For several such samples, [adapt_model()] does better.
#'
#' A sample gets no call (`NA`) when it is blank, when none of the values that carry the signal is
#' usable, when it is on another scale and the model cannot tell which, or when its values run the
#' other way than in training, as qPCR cycle thresholds do. Samples that [outliers()] flags keep
#' their call, but a warning names them, with the reasons, when the batch has more of them than
#' chance would give. Duplicates are not sought here.
#'
#' Features that `newdata` lacks drop out with a warning, even under a detection limit, and weight
#' moves to the shift-robust scorer. It is an error if they hold over 90% of the model's importance,
#' or over half in a model without that scorer. A panel needs one of its reference genes, unless the
#' package chose them and the data are not counts.
#'
#' The probabilities of a tuned model are calibrated for data like the training set. They do not
#' hold for another tissue or disease. Those of other models are not calibrated at all.
#'
#' @section Sets of classes:
#' A class is ruled out if the sample's probability of it is lower than that of all but `1 - level`
#' of the class's own training samples, each held out. A set always holds the call, and is `NA`
#' without one. The coverage holds in each class, whatever the prevalence, on average over studies,
#' for new samples drawn as that class's training samples were. It does not hold in another
#' laboratory, even after [adapt_model()]. It is close rather than exact, since the held-out scores
#' come from the inner folds. A class with fewer than `level / (1 - level)` training samples, which
#' is 9 at 0.9, can never be ruled out.
#'
#' @param object A model from [beta_nbc()] or [orkde_nb()].
#' @param newdata Samples in any container that the fitters take, or one sample as a vector.
#' @param type `"class"`; `"prob"`; `"score"` for the log prior plus the log evidence; or `"set"`
#'   for the classes that cannot be ruled out.
#' @param ... Must be empty.
#' @param prior Class prevalences where the model is applied, matched by name. By default those
#'   of the fit.
#' @param min_prob A call whose probability is below this is `NA`.
#' @param level The share of each class's samples whose set should hold their class.
#' @param assay The assay to use, if `newdata` has several and none has the training assay's name.
#' @param ids How to match features that `newdata` names in another way: a column of the model's
#'   feature annotation, or of `newdata`'s, or a table of two columns, model id and new id. A model
#'   feature with several new ones takes their mean, and several may share one.
#' @param threads Number of threads; by default those available. It does not change the result.
#' @param BPPARAM A `BiocParallelParam`, to give blocks of samples to its workers.
#' @param transform What the values of `newdata` are. `"auto"` expects the kind that the model was
#'   trained or adapted on, and recognises logged and unlogged values. `"ct"` is for qPCR cycle
#'   thresholds. `"none"` is for log expression, such as that given to a model of Ct values.
#' @return A factor named by sample, or a samples by classes matrix, which for sets is logical.
#' @seealso [set_threshold()], [validate_model()]
#' @examples
#' fit <- beta_nbc(Species ~ ., data = iris)
#' predict(fit, iris[c(1, 71, 150), ])
#' predict(fit, iris[c(1, 71, 150), ], type = "prob")
#' predict(fit, iris[c(1, 71, 150), ], type = "set", level = 0.95)
#' @export
predict.sturdy_nb <- function(object, newdata, type = c("class", "prob", "score", "set"), ...,
                              prior = NULL, min_prob = 0, level = 0.9, assay = NULL, ids = NULL,
                              threads = NULL, BPPARAM = NULL, # nolint: object_name_linter.
                              transform = c("auto", "ct", "none")) {
  check_dots_empty(...)
  object <- prepare_model(object, "object", transform)
  source <- map_features(object, newdata, assay, ids)$source
  type <- check_choice(type, c("class", "prob", "score", "set"))
  if (!is.null(prior)) {
    object[c("prior", "prior_given")] <- list(check_prior(prior, object$levels), TRUE)
  }
  min_prob <- check_number(min_prob, 0, 1)
  bounds <- if (type == "set") set_bounds(object, check_number(level, 0, 1))
  result <- call_samples(object, score_in_parts(object, source, threads, BPPARAM), source)
  if (type == "class") {
    unsure <- which(result$prob[cbind(seq_along(result$called), result$called)] < min_prob)
    result$refusal[unsure] <- "unsure"
    result$called[unsure] <- NA
  }
  report_samples(result, sample_labels(source))
  switch(
    type,
    score = result$scores,
    prob = result$prob,
    set = prediction_sets(object, result, bounds),
    class = stats::setNames(result$called, source$sample_names)
  )
}

# Adds the prior to the `scores` from assess_source(), and the `prob` and class `called` by them.
call_samples <- function(fit, result, source) {
  result$scores <- add_prior(result$scores, fit$prior)
  dimnames(result$scores) <- list(source$sample_names, fit$levels)
  result$scores[!is.na(result$refusal), ] <- NA
  prob <- softmax(result$scores)
  called <- call_classes(prob, adjust_cut_off(fit, result$blend_weight))
  c(result, list(prob = prob, called = called))
}

call_classes <- function(prob, cut_off = NULL) {
  if (!is.null(cut_off)) {
    positive <- match(cut_off$positive, colnames(prob))
    prob[, positive] <- ifelse(prob[, positive] >= cut_off$value, 2, -1)
  }
  structure(max.col(prob, "first"), levels = colnames(prob), class = "factor")
}

refusals <- c(
  empty = "Nothing usable, as the array is blank or its informative cells are missing or outlying",
  scale = "On another scale than the training data (logged or not, or in other units)",
  reversed = "Values fall where the training values rise. For qPCR cycle thresholds, use
    {.code transform = \"ct\"}",
  unsure = "Below {.arg min_prob}"
)

# One warning for the whole batch.
report_samples <- function(result, samples) {
  called <- is.na(result$refusal)
  flagged <- called & !is.na(result$reason) & beyond_chance(result$chance[called])
  if (all(called & !flagged)) {
    return(invisible())
  }
  refused <- split(samples, factor(result$refusal, names(refusals)), drop = TRUE)
  reasons <- table(result$reason[flagged])
  reasons <- paste0(names(reasons), " (", reasons, ")", collapse = "; ")
  shifted_count <- sum(flagged & result$blend_weight > 0)
  count <- sum(lengths(refused))
  lines <- c(
    if (count > 0) "No call for {count} sample{?s}.",
    sprintf("%s: {listed(refused$%s)}.", refusals[names(refused)], names(refused)),
    if (any(flagged)) {
      c(
        "{sum(flagged)} sample{?s} {?is/are} unlike the training data:
        {listed(samples[flagged], 10)}.",
        "Why: {reasons}.",
        if (shifted_count > 0) {
          "The shift-robust scorer classified {shifted_count} of them, with lower probabilities."
        },
        "See {.fn outliers}. If they are a cohort from elsewhere, use {.fn adapt_model}."
      )
    }
  )
  warn(lines, class = c(if (count > 0) "no_call", if (any(flagged)) "atypical"))
}
