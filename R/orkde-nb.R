#' Naive Bayes on optimised robust kernel densities
#'
#' Like [beta_nbc()], but each gene's density in each class is a robust kernel estimate, so the
#' classes may differ in spread and shape as well as level. Each bandwidth minimises complete
#' cross-validation ([ccv()]) by Harris Hawks optimisation ([hho()]), and the kernels' weights come
#' from the reweighting iteration of [orkde()].
#'
#' @section The adaptive form:
#' Cells are aligned, judged and imputed, and genes chosen, as in [beta_nbc()], by a screen that
#' also sees spread and shape. Densities are binned on a lattice. Small classes pool their
#' bandwidth with the others, and every density stands on a common floor, so that no single cell
#' can decide. Kernel naive Bayes cannot see correlation between genes, so a tuned model mixes its
#' scores with those of a decorrelated linear rule, as far as the inner cross-validation favours.
#' The kernels always keep a quarter of the weight, and all of it with `decorrelate = 0`.
#'
#' @section The published form:
#' `method = "published"` sums exact kernel densities over all features, with no floor, transform
#' or calibration. The paper's three classifiers are:
#'
#' | Paper | Arguments besides `method = "published"` |
#' |---|---|
#' | KDE-NB | `loss = "none", bandwidth = "nrd0"` |
#' | RKDE-NB | `bandwidth = "nrd0"` |
#' | ORKDE-NB | none |
#'
#' @inheritSection beta_nbc Raw intensities and counts
#' @inheritSection beta_nbc Large studies
#' @inheritSection beta_nbc Covariates
#' @inheritSection beta_nbc What a model holds
#' @inheritParams beta_nbc
#' @param loss `"hampel"`, `"huber"`, or `"none"` for equal weights.
#' @param bandwidth A criterion to minimise (`"ccv"`, `"ucv"`, `"bcv"`, `"bootstrap"`), a rule of
#'   thumb (`"nrd0"`, `"nrd"`, `"SJ"`), one number, or one for each feature, on the model's scale.
#' @param adjust A multiplier of every bandwidth.
#' @param joint Fit one multivariate density per class, on at most 20 features? It has no inner
#'   cross-validation, and is not calibrated.
#' @return A model of class `orkde_nb` and `sturdy_nb`: a plain list that can be saved with
#'   [saveRDS()].
#' @references Boli and Wei (2024). Bayesian Classifier Based on Robust Kernel Density Estimation
#'   and Harris Hawks Optimisation. \doi{10.4236/ijids.2024.61001}
#' @seealso [predict.sturdy_nb()], [cross_validate()], [orkde()]
#' @examples
#' fit <- orkde_nb(Species ~ ., data = iris)
#' fit
#' mean(predict(fit, iris) == iris$Species)
#' coef(fit)$bandwidth
#' @export
orkde_nb <- function(x, y = NULL, ..., data = NULL, method = c("adaptive", "published"),
                     loss = c("hampel", "huber", "none"), bandwidth = "ccv", adjust = 1,
                     joint = FALSE, decorrelate = "auto", features = "auto", prior = NULL,
                     transform = c("auto", "none", "log2", "ct"), normalize = "auto",
                     drop_suspects = TRUE, features_in = c("columns", "rows"), assay = NULL,
                     groups = NULL, batch = NULL, covariates = NULL, threads = NULL, tune = TRUE) {
  check_dots_empty(...)
  decorrelate <- check_decorrelate(decorrelate, method) %||% if (isFALSE(tune)) 0
  if (check_flag(joint) && isTRUE(decorrelate > 0)) {
    abort("{.arg decorrelate} does not apply to a joint density, which has the correlation in it.")
  }
  design <- list(group = groups, batch = batch)
  dataset <- as_dataset(x, y, data, features_in, assay, design, covariates)
  normalize <- if (!missing(normalize)) normalize
  tune <- check_flag(tune) && !joint
  settings <-
    common_settings(dataset, method, features, prior, transform, normalize, drop_suspects, tune)
  kernel <- kernel_settings(settings$method, loss, bandwidth, adjust, settings$names)
  kernel$nodes <- if (likeness(length(settings$names)) == 1) 64L else 128L
  settings$kernel <- c(kernel, joint = joint)
  if (joint) {
    size <- settings$count %||% length(settings$genes %||% settings$names)
    check_limit(
      size, "dimensions", "dimensions of a joint density", "Choose fewer {.arg features}."
    )
  }
  alone <- identical(decorrelate, 0)
  fit_sturdy_nb(dataset, settings, threads, "orkde_nb", function(training, settings) {
    if (joint || settings$method == "published") {
      learn_densities(training, settings)
    } else if (!tune && alone && !settings$panel) {
      learn_all_tables(training, kernel)
    } else {
      linear <- if (!alone) list(linear_learner(decorrelate, settings$shrinkage))
      learn_averaged_rule(training, c(list(kernel_learner(kernel)), linear), settings)
    }
  })
}
