#' Cross-validate a classifier
#'
#' Repeats every step of the fit, from the transform to the choice of genes, inside each fold, so
#' the result is an honest estimate for new samples like these. Folds are stratified by class and
#' follow [set.seed()]; the result for a seed is the same on every back end. Replicates are found as
#' a fit finds them, and share a fold. Unless `prior` is given, every fold uses the class sizes of
#' the whole data, since its own would count against the samples that it holds out. For the same
#' reason, with too many folds to stratify, as in leave-one-out, a class that a fold lacks also
#' leaves one sample or group out of that fold's training set.
#'
#' @inheritParams beta_nbc
#' @param fitter [beta_nbc] or [orkde_nb]; or a function of `x` and `y` that returns such a model
#'   or, for any rival, a function of `newdata` that gives a samples by classes matrix of
#'   probabilities. It gets a matrix, or with `covariates` a data frame.
#' @param folds The number of folds; with fewer groups than that, each group is a fold. Or each
#'   sample's fold, as a vector or the name of a column. Or an earlier result, to use its folds,
#'   repeats and groups again.
#' @param repeats How many times to deal the folds anew.
#' @param groups Samples that must stay together, such as a patient's arrays: a vector
#'   or the name of a column. The package's own fitters keep them together in their inner folds too.
#' @param batch Each sample's cohort or batch. One is then left out at a time, in place of a number
#'   of `folds`, and the rest are fitted with `batch`. Samples that share a group with it are not
#'   trained on.
#' @param adapt Call each fold with [adapt_model()], without its labels, rather than one by one?
#' @param positive The class that sensitivity and specificity refer to. By default it is the first
#'   of two; with more classes they are means over the classes.
#' @param permutations How often to repeat the whole cross-validation with shuffled labels, for a
#'   p-value of the balanced accuracy. Labels move within batches; a group of one class moves as a
#'   whole, and one of several is shuffled within itself.
#' @param BPPARAM A `BiocParallelParam`, to run the folds on its workers, each with one thread
#'   unless `threads` says otherwise. What `fitter` names in your workspace is sent with it.
#' @param ... Arguments for `fitter`.
#' @return A list of class `sturdy_cv`. `predictions` has a row for each sample and repeat:
#'   `sample`, `repetition`, `fold`, `truth`, `predicted`, and for each class a column
#'   `prob_<class>`. `metrics` has a [class_metrics()] row for each repeat. With `batch`,
#'   `batches` names the folds. With `permutations` there are the `p_value` and the `permuted`
#'   balanced accuracies. Intervals allow for `groups`, and for the overlap of the folds' training
#'   sets, which makes them about half as wide again as those of [class_metrics()].
#' @seealso [summary.sturdy_cv()], [plot.sturdy_cv()], [compare_cv()], [top_features()],
#'   [choose_threshold()], [validate_model()]
#' @examples
#' set.seed(1)
#' leukaemia <- example_leukaemia()
#' cv <- cross_validate(leukaemia$x, leukaemia$y)
#' cv
#' top_features(cv, 5)
#'
#' # Leave out one batch at a time.
#' batch <- rep(1:3, length.out = 150)
#' cross_validate(iris, "Species", batch = batch)$metrics$accuracy
#' @export
cross_validate <- function(x, y = NULL, fitter = beta_nbc, folds = 5, repeats = 1, groups = NULL,
                           BPPARAM = NULL, ..., data = NULL, # nolint: object_name_linter.
                           features_in = c("columns", "rows"), assay = NULL, batch = NULL,
                           covariates = NULL, adapt = FALSE, positive = NULL, permutations = 0,
                           threads = NULL) {
  if (is_string(fitter)) {
    fitter <- get(check_choice(fitter, c("beta_nbc", "orkde_nb")))
  }
  if (!is.function(fitter)) {
    abort("{.arg fitter} must be {.fn beta_nbc}, {.fn orkde_nb} or a function of `x` and `y`.")
  }
  permutations <- check_count(permutations, 0, 1e6)
  by_sample <- is.atomic(folds) && length(folds) > 1 || is_string(folds)
  design <- list(group = groups, batch = batch, fold = if (by_sample) folds)
  dataset <- as_dataset(x, y, data, features_in, assay, design, covariates)
  positive <- check_positive(positive, levels(dataset$samples$label))
  plan <- plan_folds(dataset, folds, check_count(repeats), new_runner(threads))
  dataset$samples$group <- plan$groups
  job <- list(
    dataset = dataset, fitter = if (is.null(BPPARAM)) fitter else portable_function(fitter),
    options = list(...), adapt = check_flag(adapt), threads = threads %||% if (!is.null(BPPARAM)) 1L
  )
  results <- run_tasks(fold_tasks(dataset, plan$folds), held_out_fold, BPPARAM, job = job)
  calls <- join_blocks(lapply(results, `[[`, "calls"), rbind)
  cv <- new_assessment(dataset, calls, positive, plan$batches)
  cv$rankings <- lapply(results, `[[`, "ranking")
  cv$features <- c(list(feature = feature_labels(dataset$source)), plain_annotation(dataset))
  if (permutations > 0) add_p_value(cv, job, plan$folds, permutations, BPPARAM) else cv
}

# A class may be down to two samples in a fold, or be absent when groups keep it together.
dataset_without <- function(dataset, test) {
  y <- replace(dataset$samples$label, test, NA)
  rest <- subset_dataset(dataset, which(tabulate(y, nlevels(y))[y] >= 2))
  rest$samples$label <- droplevels(rest$samples$label)
  if (nlevels(rest$samples$label) < 2) {
    abort("Only one class is left to train on. Each class must be in several groups.")
  }
  if (!can_hold_out(rest$samples$label, rest$samples$group)) {
    rest$samples$group <- NULL
  }
  if (batch_is_class(rest$samples$label, rest$samples$batch)) {
    warn("The other batches are the classes, so their effects stay.", class = "confounded_batch")
    rest$samples$batch <- NULL
  }
  rest
}

fit_fold <- function(rest, job, classes) {
  options <- job$options
  y <- rest$samples$label
  if (!is.null(options[["prior"]])) {
    options$prior <- check_prior(options$prior, classes)[levels(y)]
  }
  takes <- function(...) any(c(...) %in% names(formals(job$fitter)))
  if (takes("threads", "...")) options$threads <- job$threads
  x <- rest
  if (!is_own_fitter(job$fitter)) {
    x <- plain_table(rest$source)
    if (takes("batch")) options$batch <- rest$samples$batch
    if (takes("covariates", "...")) options$covariates <- names(rest$source$covariates)
  }
  suppressMessages(suppressWarnings(
    do.call(function(...) job$fitter(x, y, ...), options),
    classes = c("sturdybayes_chance", "sturdybayes_confounded_batch")
  ))
}

# A user's function may want to look at the cells; the package's own need no copy of them.
is_own_fitter <- function(fitter) identical(environment(fitter), topenv())

plain_table <- function(source) {
  cells <- source_matrix(source)
  if (is.null(source$covariates)) {
    return(cells)
  }
  table <- list2DF(c(as.data.frame(cells), source$covariates))
  if (anyDuplicated(rownames(cells))) table else `rownames<-`(table, rownames(cells))
}

# The `prob` of the fold's classes and the class `called`, and the `ranking` of the features.
model_calls <- function(fit, test, job) {
  y <- job$dataset$samples$label
  if (!fit$prior_given) {
    # A fold's own class sizes would count against the very class that was held out.
    fit$prior[] <- class_shares(y)[match(fit$levels, levels(y))]
  }
  ranking <- ranking_of(fit)$genes
  places <- fit$feature_map$shortlist$places %||% seq_along(fit$features)
  if (is_own_fitter(job$fitter)) {
    test <- keep_genes(test, places)
  } else {
    places <- match_names(fit$features, feature_labels(test), name_keys)
    test <- map_features(fit, plain_table(test))$source
  }
  ranking <- places[ranking]
  if (job$adapt && n_samples(test) > 1) {
    labels <- factor(rep(NA, n_samples(test)), fit$levels)
    fit <- prepare_model(add_adaptation(fit, test, labels, job$threads))
  }
  result <- call_samples(fit, assess_source(test, fit, job$threads), test)
  c(result[c("prob", "called")], list(ranking = ranking[!is.na(ranking)]))
}

rival_calls <- function(rival, test, classes, job) {
  if (job$adapt) {
    abort("{.arg adapt} needs a model of the package's, but {.arg fitter} gave a function.")
  }
  prob <- rival(plain_table(test))
  if (length(dim(prob)) == 3 && dim(prob)[3] == 1) {
    prob <- array(prob, dim(prob)[1:2], dimnames(prob)[1:2])
  }
  prob <- if (is.null(dim(prob))) t(prob) else as.matrix(prob)
  named <- colnames(prob) %||% classes
  shaped <- is.numeric(prob) && identical(dim(prob), c(n_samples(test), length(classes)))
  if (!shaped || !setequal(named, classes) ||
    any(prob < 0 | abs(rowSums(prob) - 1) > 0.01, na.rm = TRUE)) {
    abort(
      "The function from {.arg fitter} must give probabilities that sum to 1: a row for each
      sample, and a column for each of {listed(classes, 10)}."
    )
  }
  prob <- `colnames<-`(prob[, match(classes, named), drop = FALSE], classes)
  list(prob = prob, called = call_classes(prob))
}

held_out_fold <- function(task, job) {
  classes <- levels(job$dataset$samples$label)
  rest <- dataset_without(job$dataset, c(task$test, task$spared))
  trained <- levels(rest$samples$label)
  if (length(trained) < length(classes)) {
    warn(
      "Class {listed(setdiff(classes, trained))} has too few training samples to be called.",
      class = "absent_class"
    )
  }
  test <- keep_samples(job$dataset$source, task$test)
  result <- with_stream(task$stream, {
    fit <- fit_fold(rest, job, classes)
    if (is.function(fit)) {
      rival_calls(fit, test, trained, job)
    } else if (inherits(fit, "sturdy_nb")) {
      model_calls(prepare_model(fit), test, job)
    } else {
      abort(
        "{.arg fitter} must give a model from {.fn beta_nbc} or {.fn orkde_nb}, or a function of
        {.arg newdata} that gives class probabilities."
      )
    }
  })
  prob <- matrix(0 * rowSums(result$prob), length(task$test), length(classes))
  prob[, match(colnames(result$prob), classes)] <- result$prob
  calls <- lapply(task[c("test", "repetition", "fold")], rep_len, nrow(prob))
  calls <- c(calls, list(prob = prob, called = as.character(result$called)))
  list(calls = calls, ranking = result$ranking)
}
