#' Robust Gaussian naive Bayes by minimum beta-divergence
#'
#' Fits a classifier that resists outlying cells, damaged arrays and wrong labels. At its defaults
#' it chooses its own genes, beta and amount of decorrelation, and calibrates its probabilities.
#' The fit depends on the data alone: not on the seed, the number of threads or the order of
#' samples and features. [summary()][print.sturdy_nb] gives the reason for each choice.
#'
#' @section The adaptive form:
#' Each array's offset is removed, and each gene's ordinary range is fitted with one beta-weight per
#' cell. A cell that is missing, far from that range, or far from what the array's 2,000 most
#' variable genes predict, is imputed. None of this sees the labels. Far cells still count in
#' the genes where one class has more of them than chance would give. Rules on nested sets of the
#' best genes, with several amounts of decorrelation, are averaged by their loss in an inner
#' cross-validation, and refitted with less weight on the labels that it contradicts.
#' `vignette("methods", "sturdybayes")` has the formulas.
#'
#' @section Small studies and missing cells:
#' With few samples the average stays near a fixed recipe of a few hundred genes with moderated
#' variances, and the probabilities near those that such studies usually support.
#'
#' Where dim features are missing more often than bright ones, as under a detection limit, a tuned
#' model takes a missing cell for a low one. Otherwise the cell drops out, and a message names any
#' features that are missing mostly in one class.
#'
#' @section The published form:
#' `method = "published"` has one weight per sample, pooled variances, and the paper's rule to
#' classify, repair and confirm an outlying sample. It uses all features unless told otherwise,
#' and no automatic transform, offsets, decorrelation or calibration. `beta = "auto"` minimises
#' the cross-validated divergence at beta0 = 0.1 over 0.01, 0.02, 0.05, 0.1, 0.2, 0.3 and 0.5.
#' `beta = 0` is classical Gaussian naive Bayes. With hundreds of features the weights collapse
#' onto a few samples, which is an error.
#'
#' @section Raw intensities and counts:
#' `transform = "auto"` takes logs of a table of more than 20 features that holds intensities or
#' counts: either 3% of its features are mostly above 32, or its values are mostly whole numbers
#' that are as spread and as skewed as counts are. It leaves a table alone if its negative values
#' are more than damage or background noise, if the values span less than fourfold, or if 3% of the
#' features vary by less than 2.5%, as temperature and pH do.
#'
#' The model then works on `log2(x / size_factor + pseudocount)`. The size factor is the sample's
#' robust ratio to the training centres, and the pseudocount is the 5% quantile of the features'
#' least positive values, which for counts is usually 1. A few features that are often negative stay
#' as they are; other negative cells are taken as 0. A message names both.
#'
#' @section Large studies:
#' A tuned model of a large study first keeps a shortlist: the best markers of each class, and the
#' 100 brightest genes. That takes two passes over the non-zero cells, along a file's chunks. The
#' model then holds, reads and checks only those features. A study is large with over 2,000 samples,
#' 2,400 features and 24 million cells, and keeps 700 to 3,100 features. If under a quarter of its
#' cells are non-zero, as with single cells, 200 samples and 8 million cells are enough.
#' `features = "all"`, a panel by name and `batch` have no shortlist.
#'
#' The outlying cells of data that are so sparse lose their weight, but are not imputed.
#'
#' @section Covariates:
#' Age, sex or stage can stand beside the genes. They are never logged or normalised, and a missing
#' one drops out. A number adds the evidence of normal classes with one variance; 4.5 robust SDs
#' beyond the outermost class it counts no further, and from 9 it fades as a likely slip. A factor
#' adds that of its smoothed shares in each class. A tuned model then weighs each covariate by what
#' it adds to the held-out scores, so that what the genes or another covariate say is not counted
#' twice. If every column is a covariate, this is naive Bayes for a table of factors.
#'
#' @section What a model holds:
#' A model holds summaries of its training data, not their values: profiles of classes and
#' subgroups, up to 30 principal components, and each sample's label, held-out scores and misfit. It
#' names only the samples with suspect labels. Someone who has a sample's values can tell whether it
#' was among them.
#' Joint and published kernel densities, and [orkde()], do hold training values.
#'
#' @param x A matrix or data frame; a sparse or on-disk matrix; an `ExpressionSet`,
#'   `SummarizedExperiment`, `DGEList` or `EList`; or a formula such as `class ~ .`. In a data
#'   frame, a text column of unique values, or a column called `id`, `sample`, `sample_id` or the
#'   like, names the samples; with features in rows, ids and annotation are found as by
#'   [read_expression()]. `NA`, `NaN` and infinite cells are missing. A `DESeqDataSet` gives its
#'   counts. A container's norm factors, size factors and weights are not used, since the model must
#'   find each new sample's own.
#' @param y The labels, or the name of their column in the data or its sample annotation; for a
#'   `DGEList`, by default `group`. If both they and the samples have names, those must match;
#'   automatic row numbers are not names. Each class needs three samples. Samples without a label
#'   are left out.
#' @param ... Must be empty; it makes a misspelt argument an error.
#' @param data The data for a formula.
#' @param method `"adaptive"` or `"published"`.
#' @param beta How fast a weight falls with distance, from 0 to 5. In the adaptive form a
#'   cell is outlying from 3 SDs, or from `3 * sqrt(0.2 / beta)` for a beta below 0.2, so with 0
#'   every cell counts in full. `"auto"` rises from 0.2 to 0.4 as 10% to 14% of the cells are far.
#' @param decorrelate How much of the within-class correlation between genes to take into
#'   account, from 0 (naive Bayes) to below 1 (linear discriminant analysis), or `"auto"`.
#' @param threshold How the published form finds outlying samples: by the `"range"` of the
#'   training weights (eq. 19) or their 3% `"quantile"` in each class (eqs. 17 and 18).
#' @param features `"auto"`, `"all"`, a count or names. A count or names make a panel: a model
#'   that reads only those features and its reference genes. `"all"` holds every cell in memory
#'   while tuning.
#' @param prior Class probabilities, matched by name. By default the shares in training.
#' @param transform `"auto"`, `"none"`, `"log2"`, or `"ct"` for qPCR cycle thresholds, which are
#'   negated so that they rise with expression.
#' @param normalize `"auto"`, `"none"`, or the names of reference genes from which each sample's
#'   offset or size factor is taken. `"auto"` uses all genes, or for a panel the 15 steadiest.
#'   It removes none of the offset at 50 features and all of it from 150; for size factors these
#'   are 20 and 50. An offset that follows the class gets a warning, and is kept only if the
#'   classes separate well with it and not without it.
#' @param drop_suspects Take weight from labels as far as they seem wrong? See [suspect_labels()].
#' @param features_in Whether a matrix or data frame has features in its `"columns"` or `"rows"`.
#' @param assay The assay to use when a container has several.
#' @param groups Samples that must share an inner fold, such as a patient's arrays: a vector or
#'   the name of a column. At least two classes must be in several groups. Replicates are found
#'   without it, among up to 2,000 samples with more than 20 features.
#' @param batch Each sample's cohort or batch: a vector or the name of a column. Batches may be on
#'   different scales and may lack classes. Their effects are estimated within classes and removed,
#'   in memory, and tuning prefers what holds across them. New samples need no batch.
#' @param covariates The names of columns, in the data or its sample annotation, that are predictors
#'   but not expression values. Terms beside the dot of a formula, as in `class ~ . + age`, mean the
#'   same.
#' @param threads Number of threads; by default those available.
#' @param tune `FALSE` fits the robust naive Bayes model alone: all features, beta 0.2, ranges by
#'   class, and no cross-validation, normalisation, imputation, decorrelation or calibration unless
#'   an argument asks for it. Its probabilities are as overconfident as naive Bayes's.
#' @return A model of class `beta_nbc` and `sturdy_nb`: a plain list that can be saved with
#'   [saveRDS()].
#' @references Robustification of Naive Bayes Classifier and Its Application for Microarray Gene
#'   Expression Data Analysis (2017). \doi{10.1155/2017/3020627}
#' @seealso [predict.sturdy_nb()], [cross_validate()], [outliers()], [top_features()]
#' @examples
#' leukaemia <- example_leukaemia()
#' train <- seq(1, 79, by = 2)
#' fit <- beta_nbc(leukaemia$x[train, ], leukaemia$y[train])
#' fit
#' damaged <- contaminate(leukaemia$x[-train, ], share = 0.1)
#' table(predict(fit, damaged), leukaemia$y[-train])
#'
#' beta_nbc(Species ~ ., data = iris, method = "published")
#' @export
beta_nbc <- function(x, y = NULL, ..., data = NULL, method = c("adaptive", "published"),
                     beta = "auto", decorrelate = "auto", threshold = c("range", "quantile"),
                     features = "auto", prior = NULL, transform = c("auto", "none", "log2", "ct"),
                     normalize = "auto", drop_suspects = TRUE, features_in = c("columns", "rows"),
                     assay = NULL, groups = NULL, batch = NULL, covariates = NULL, threads = NULL,
                     tune = TRUE) {
  check_dots_empty(...)
  beta <- check_auto_number(beta, 0, 5)
  decorrelate <- check_decorrelate(decorrelate, method) %||% if (isFALSE(tune)) 0
  design <- list(group = groups, batch = batch)
  dataset <- as_dataset(x, y, data, features_in, assay, design, covariates)
  normalize <- if (!missing(normalize)) normalize
  settings <-
    common_settings(dataset, method, features, prior, transform, normalize, drop_suspects, tune)
  threshold <- check_choice(threshold, c("range", "quantile"))
  if (settings$method == "adaptive") {
    settings$cell_beta <- beta %||% settings$cell_beta
  }
  fit_sturdy_nb(dataset, settings, threads, "beta_nbc", function(training, settings) {
    if (settings$method == "published") {
      learn_published_rule(training, settings, beta %||% if (!tune) default_beta, threshold)
    } else if (!tune && decorrelate == 0 && !settings$panel) {
      learn_naive_rule(training)
    } else {
      learn_linear(decorrelate)(training, settings)
    }
  })
}

check_decorrelate <- function(decorrelate, method) {
  decorrelate <- check_auto_number(decorrelate, 0, 0.9999)
  if (identical(method, "published") && isTRUE(decorrelate > 0)) {
    abort("{.arg decorrelate} is not part of the published form.")
  }
  decorrelate
}
