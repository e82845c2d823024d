criteria <- c("ccv", "ucv", "bcv", "bootstrap")
losses <- c("hampel", "huber", "none")
rules_of_thumb <- c("nrd0", "nrd", "SJ")

density_options <- function(adaptive = TRUE, loss = "none", criterion = "ccv", adjust = 1) {
  list(
    adaptive = adaptive,
    adjust = adjust,
    loss = match(loss, losses),
    criterion = match(criterion, criteria, nomatch = 1L)
  )
}

# One positive number for each feature, matched by name if it has names.
check_bandwidths <- function(bandwidth, count, names = NULL) {
  if (
    !is.numeric(bandwidth) ||
      !length(bandwidth) %in% c(1, count) ||
      !all(is.finite(bandwidth) & bandwidth > 0)
  ) {
    abort("{.arg bandwidth} must be one positive number, or one for each of the {count} features.")
  }
  if (length(bandwidth) > 1 && !is.null(names) && !is.null(names(bandwidth))) {
    found <- match_names(names, names(bandwidth), name_keys)
    if (anyNA(found)) {
      abort("{.arg bandwidth} has no value named {listed(names[is.na(found)])}.")
    }
    bandwidth <- bandwidth[found]
  }
  rep_len(as.double(bandwidth), count)
}

kernel_settings <- function(method, loss, bandwidth, adjust, names, count = length(names)) {
  adjust <- check_number(adjust, 0.001, 1000)
  loss <- check_choice(loss, losses)
  name <- if (is.character(bandwidth)) {
    check_choice(bandwidth, c(criteria, rules_of_thumb))
  } else {
    "given"
  }
  list(
    loss = loss,
    name = name,
    options = density_options(method == "adaptive", loss, name, adjust),
    given = if (name == "given") adjust * check_bandwidths(bandwidth, count, names)
  )
}

# The other rules give 0 or fail when most values tie, where "nrd0" still has an answer.
rule_of_thumb <- function(x, name) {
  x <- x[is.finite(x)]
  if (length(x) < 2) {
    return(1)
  }
  if (name == "nrd0" || stats::IQR(x) == 0) {
    return(stats::bw.nrd0(x))
  }
  if (name == "nrd") stats::bw.nrd(x) else stats::bw.SJ(x)
}

# Classes by genes, times each gene's `precision`; or NULL when they are to be searched for.
# `cells` is genes by samples.
class_bandwidths <- function(kernel, cells, y, genes, precision) {
  if (kernel$name %in% criteria) {
    return(NULL)
  }
  widths <- lapply(split(seq_along(y), y), function(samples) {
    own <- kernel$given[genes] %||%
      (kernel$options$adjust * apply(cells[, samples, drop = FALSE], 1, rule_of_thumb, kernel$name))
    replace(own * precision, is.na(precision), 1)
  })
  do.call(rbind, widths)
}

# A numeric matrix with a row for each point.
as_points <- function(x, arg = "x") {
  if (is.data.frame(x)) {
    text <- names(x)[!vapply(x, is_number_column, NA)]
    if (length(text) > 0) {
      abort("{.arg {arg}} has non-numeric columns: {listed(text)}.")
    }
    x <- as.matrix(x)
  }
  if (!is.numeric(x) || length(dim(x)) > 2) {
    abort("{.arg {arg}} must be a numeric vector, matrix or data frame, not {.cls {class(x)}}.")
  }
  check_limit(NCOL(x), "dimensions", "dimensions")
  if (!is.double(x)) {
    storage.mode(x) <- "double"
  }
  x
}

check_sample <- function(x) {
  x <- as_points(x)
  if (NROW(x) < 2 || NCOL(x) == 0) {
    abort("{.arg x} needs at least two points.")
  }
  if (!is.finite(min(x)) || !is.finite(max(x))) {
    abort("{.arg x} has {sum(!is.finite(x))} missing or infinite value{?s}.", "Remove them first.")
  }
  x
}

#' Complete cross-validation of a kernel bandwidth
#'
#' `ccv()` evaluates a criterion exactly, for Gaussian product kernels. Complete cross-validation
#' is the sum of the other three: unbiased and biased cross-validation and the smoothed bootstrap
#' (eqs. 22, 24, 30 and 31 of the paper). `bw_ccv()` minimises it by [hho()], with a fixed random
#' stream.
#'
#' The search runs from a twentieth of the normal-reference bandwidth (less for tight clusters) to
#' four times it (twice, above 5,000 points), each from a robust scale. On tied values the criteria
#' fall without bound as the bandwidth shrinks, so there it starts at a third of the reference or
#' 0.6 of the data's resolution. Pair distances are binned in one and two dimensions. Above 5,000
#' points in two dimensions, or 1,000 in more, the search uses a subsample of that size and rescales
#' its result.
#'
#' @param x A numeric vector, or a matrix or data frame with a point in each row and at most 20
#'   columns. `ccv()` takes at most 100,000 points.
#' @param bandwidth The kernel's standard deviation: one number, or one for each column.
#' @param criterion `"ccv"`, `"ucv"`, `"bcv"` or `"bootstrap"`.
#' @inheritParams beta_nbc
#' @inherit orkde_nb references
#' @return `ccv()` gives one number, and `bw_ccv()` one bandwidth for each column.
#' @examples
#' h <- bw_ccv(faithful$eruptions)
#' ccv(faithful$eruptions, h)
#' plot(density(faithful$eruptions, bw = h))
#' bw_ccv(faithful)
#' @export
ccv <- function(x, bandwidth, criterion = c("ccv", "ucv", "bcv", "bootstrap"), threads = NULL) {
  check_limit(NROW(x), "exact_points", "points in an exact CCV", "{.fn bw_ccv} takes any number.")
  x <- check_sample(x)
  options <- density_options(criterion = check_choice(criterion, criteria))
  cpp_ccv(x, check_bandwidths(bandwidth, NCOL(x), colnames(x)), options, new_runner(threads))
}

#' @rdname ccv
#' @export
bw_ccv <- function(x, criterion = c("ccv", "ucv", "bcv", "bootstrap"), threads = NULL) {
  orkde(
    x,
    loss = "none",
    bandwidth = check_choice(criterion, criteria),
    threads = threads
  )$bandwidth
}
