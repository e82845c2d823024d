#' Adapt a model to another laboratory's samples
#'
#' Estimates how a new cohort differs from the training data, and returns the model with that
#' correction added. The cohort may be on another platform or scale, may lack genes, and needs no
#' labels. It may hold the classes in any proportions, or one class alone: unlike z-scores or
#' ComBat, this does not assume the proportions.
#'
#' The correction has two parts. Intercepts move the class boundaries towards the gaps between the
#' cohort's clusters, by more the further its genes are shifted. A cohort normaliser then gives each
#' gene the mean that the predicted classes would have in training, so that the tuned rule applies
#' again. A cohort like the training data leaves the predictions as they were.
#'
#' Without labels, a cohort of one class cannot always be told from a shift towards that class.
#' Labels settle this, even three controls of one class; a few of every class are better.
#' Adapting an adapted model replaces its adaptation, unless release 0.2.0 adapted it.
#' `vignette("cohorts", "sturdybayes")` is a worked example, and `vignette("methods",
#' "sturdybayes")` has the equations.
#'
#' @param fit A tuned adaptive model from [beta_nbc()] or [orkde_nb()].
#' @param newdata Two or more samples of one cohort, in any container.
#' @param y Labels for some of them, with `NA` for the rest: a vector, or the name of a column.
#' @param use_mix Make the estimated class proportions the model's prior? By default `fit$prior`
#'   stays, so that a model adapted on cases still classifies later controls rightly. It is used as
#'   [predict()][predict.sturdy_nb] uses it: a prior that you supplied always counts, and the
#'   training proportions give way to equal priors as far as the cohort is shifted.
#' @inheritParams predict.sturdy_nb
#' @return `fit` with an `adaptation`, for this cohort's scale. It can be saved, and classifies each
#'   later sample on its own. `adaptation` has the number of `samples`, and of those `labelled`; the
#'   genes' typical `shift` in within-class SDs; the cohort's `scale` relative to training; and the
#'   `mix`, a data frame of each class's `share` of the predictions with an approximate 90% interval
#'   for its true proportion. `print()` and `plot()` show these.
#' @examples
#' set.seed(1)
#' leukaemia <- example_leukaemia()
#' train <- seq(1, 79, by = 2)
#' fit <- beta_nbc(leukaemia$x[train, ], leukaemia$y[train])
#'
#' # Another laboratory shifts every gene, and does not take logs.
#' cohort <- 2^sweep(leukaemia$x[-train, ], 2, rnorm(2000))
#' adapted <- adapt_model(fit, cohort)
#' adapted
#' table(predict(adapted, cohort), leukaemia$y[-train])
#' @export
adapt_model <- function(fit, newdata, y = NULL, ..., use_mix = FALSE, assay = NULL, ids = NULL,
                        threads = NULL, transform = c("auto", "ct", "none")) {
  check_dots_empty(...)
  fit <- check_model(fit)
  check_flag(use_mix)
  if (!is.null(fit$adaptation$update)) {
    replaced_prior <- fit$adaptation$update$replaced_prior
    fit[c("adaptation", names(replaced_prior))] <- c(list(NULL), replaced_prior)
  }
  input <- map_features(fit, newdata, assay, ids, adapting = TRUE)
  y <- known_labels(y %||% rep(NA, n_samples(input$source)), input, fit$levels)
  adapted <- add_adaptation(fit, input$source, y, threads, transform)
  if (use_mix) {
    counts <- adapted$adaptation$mix$share * n_samples(input$source)
    adapted$adaptation$update$replaced_prior <- fit[c("prior", "prior_given")]
    adapted$prior[] <- proportions(counts + 0.5)
    adapted$prior_given <- TRUE
  }
  adapted
}

add_adaptation <- function(model, source, labels, threads, transform = "auto") {
  check_has_genes(model)
  if (is.null(model$profiles)) {
    abort(
      "This model holds no class profiles to adapt.",
      "Refit it with this version of the package, {.code method = \"adaptive\"},
      {.code tune = TRUE} and no joint density."
    )
  }
  runner <- new_runner(threads, "Adapting")
  adaptation <- fit_adaptation(set_input_transform(model, transform), source, labels, runner)
  replace(model, "adaptation", list(adaptation))
}
