#' sturdybayes: classify gene expression samples despite outliers
#'
#' Fit with [beta_nbc()] or [orkde_nb()], apply with [predict()][predict.sturdy_nb], assess with
#' [cross_validate()], and see what was wrong with the data with [outliers()] and
#' [suspect_labels()]. [adapt_model()] carries a model to another laboratory.
#' `vignette("sturdybayes")` is a worked analysis.
#'
#' @section Limits:
#' Larger input is refused at once.
#'
#' | What | Limit |
#' |---|---|
#' | Cells in one data set | 2e10 |
#' | Cells for [outliers()] and [repair_outliers()] | 2e9 |
#' | Cells for `method = "published"`, `joint = TRUE` or `batch`, which work in memory | 5e8 |
#' | Classes | 250 |
#' | Points in the exact [ccv()] | 100,000 |
#' | Dimensions of a joint density | 20 |
#'
#' @section Options:
#' `sturdybayes.block_cells` is the number of cells read at a time from a sparse or on-disk matrix,
#' by default up to 2e7. The default number of threads is that of [parallelly::availableCores()] at
#' first use, which respects container quotas and schedulers, or `RCPP_PARALLEL_NUM_THREADS` if that
#' is set. A forked worker has one. None of these changes a result.
#' @keywords internal
#' @useDynLib sturdybayes, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom RcppParallel defaultNumThreads
#' @importFrom rlang %||% is_string
#' @importFrom stats coef predict weights
"_PACKAGE"

# Nothing calls defaultNumThreads(), but importing it loads the thread library that the core needs.

session <- new.env(parent = emptyenv())

.onLoad <- function(libname, pkgname) {
  session$pid <- Sys.getpid()
  session$forked <- isNamespaceLoaded("parallel") && parallelly::isForkedChild()
  setHook(packageEvent("parsnip", "onLoad"), register_engines)
  if (isNamespaceLoaded("parsnip")) register_engines()
}
