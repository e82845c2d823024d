#' Use the classifiers in caret and tidymodels
#'
#' `caret_model()` is the `method` for `caret::train()`, with class probabilities and variable
#' importance. Both classifiers tune themselves, so the grid starts at their defaults, and
#' `tuneLength = 1` is usually enough. Further arguments of `train()` go to the fitter, in place of
#' any tuning parameter of that name; `groups` and `batch` are resampled with the data.
#'
#' caret and yardstick leave `NA` calls out of their scores. So through them, a sample that
#' [predict.sturdy_nb()] would not call gets the prior and its likeliest class, with the same
#' warning, and counts.
#'
#' The tuning parameters are `features` and `decorrelate` for both, `beta` for [beta_nbc()] and
#' `loss` for [orkde_nb()]. Each takes the values that the fitter does; a number may be given as
#' text, so that one column can also hold `"auto"`.
#'
#' @section tidymodels:
#' `parsnip::naive_Bayes()` gets the engines `"beta_nbc"` and `"orkde_nb"`, whichever package loads
#' first. Arguments of `set_engine()` go to the fitter, and can be marked with `tune()` and given a
#' grid. For `"orkde_nb"`, `smoothness` is `adjust`. `Laplace` has no effect, since all features
#' are numeric.
#'
#' @param model `"beta_nbc"` or `"orkde_nb"`.
#' @return A list that describes the model to caret.
#' @examplesIf requireNamespace("caret", quietly = TRUE)
#' \donttest{
#' control <- caret::trainControl("cv", number = 3)
#' method <- caret_model("beta_nbc")
#' caret::train(iris[1:4], iris$Species, method, trControl = control, tuneLength = 1)
#' }
#' @export
caret_model <- function(model = c("beta_nbc", "orkde_nb")) {
  model <- check_choice(model, c("beta_nbc", "orkde_nb"))
  choices <- list(
    beta_nbc = list(beta = c("auto", "0.1", "0.3", "0.5")),
    orkde_nb = list(loss = c("hampel", "huber", "none"))
  )[[model]]
  choices <- c(
    list(
      features = c("auto", "10", "30", "100", "300"),
      decorrelate = c("auto", "0", "0.2", "0.5", "0.9")
    ),
    choices
  )
  # nolint start: object_name_linter. caret fixes these arguments' names.
  list(
    label = model,
    library = "sturdybayes",
    type = "Classification",
    loop = NULL,
    parameters = data.frame(
      parameter = names(choices),
      class = "character",
      label = names(choices)
    ),
    grid = function(x, y, len = 1, search = "grid") caret_grid(choices, ncol(x), len, search),
    fit = function(x, y, wts, param, lev, last, classProbs, ...) {
      if (!is.null(wts)) {
        abort("Case weights are not supported. Use {.arg prior} to weigh classes.")
      }
      options <- lapply(param, function(value) {
        utils::type.convert(as.character(value), as.is = TRUE)
      })
      given <- list(...)
      for (name in intersect(c("groups", "batch"), names(given))) {
        given[[name]] <- resampled(given[[name]], last, name)
      }
      fitter <- function(...) getExportedValue("sturdybayes", model)(x, unname(y), ...)
      do.call(fitter, c(options[!names(options) %in% names(given)], given))
    },
    predict = function(modelFit, newdata, submodels = NULL) {
      call_every_sample(predict(modelFit, newdata), modelFit)
    },
    prob = function(modelFit, newdata, submodels = NULL) {
      prob <- predict(modelFit, newdata, type = "prob")
      complete_probabilities(prob, modelFit, modelFit$obsLevels)
    },
    varImp = function(object, ...) {
      top <- top_features(object, Inf)
      scores <- top$score[match(object$features, top$feature)]
      data.frame(
        Overall = replace(scores, is.na(scores), 0),
        row.names = make.unique(object$features)
      )
    },
    predictors = function(x, ...) rownames(coef(x)$mean),
    levels = function(x) x$levels,
    sort = function(x) x[order(x$features != "auto", x$decorrelate != "auto"), , drop = FALSE]
  )
  # nolint end
}

# caret resamples `x` and `y`, but passes other arguments whole, and not the rows that it took.
resampled <- function(values, last, arg) {
  if (last || is_string(values)) {
    return(values)
  }
  rows <- dynGet("modelIndex", NULL) %||%
    abort("With this resampling, {.arg {arg}} must be the name of a column of the data.")
  unname(values)[rows]
}

# Both frameworks leave samples without a call out of their scores, which would flatter a model.
call_every_sample <- function(calls, fit) {
  replace(calls, is.na(calls), fit$levels[which.max(fit$prior)])
}

# A column for each of `classes`, also those that a fold lacked.
complete_probabilities <- function(prob, fit, classes) {
  unanswered <- is.na(prob[, 1])
  prob[unanswered, ] <- rep(fit$prior, each = sum(unanswered))
  classes <- classes %||% fit$levels
  all <- matrix(0, nrow(prob), length(classes), dimnames = list(NULL, classes))
  all[, fit$levels] <- prob
  as.data.frame(all)
}

# The defaults first, then the settings that depart least from them.
caret_grid <- function(choices, features, size, search) {
  choices$features <- choices$features[c(TRUE, as.integer(choices$features[-1]) < features)]
  grid <- expand.grid(choices, stringsAsFactors = FALSE, KEEP.OUT.ATTRS = FALSE)
  departures <- Reduce(`+`, Map(function(column, values) column != values[1], grid, choices))
  rows <- if (search == "grid") order(departures) else sample.int(nrow(grid))
  grid[utils::head(rows, size), , drop = FALSE]
}
