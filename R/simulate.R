#' Simulate labelled data, as in the two papers
#'
#' `design = "shift"` draws each class from one distribution, with class `k` moved by
#' `(k - 1) * shift` in the informative features. It covers simulations 1 and 3 of the beta-NBC
#' paper and the experiments of the ORKDE paper. `design = "blocks"` is simulation 2: two classes,
#' of which the first is at `shift` in half of the features and `-shift` in the rest, and the
#' second is the reverse. Use [contaminate()] to add outliers, and [set.seed()] to repeat a draw.
#'
#' @param n The size of each class.
#' @param features The number of features.
#' @param shift The difference between neighbouring classes.
#' @param informative How many of the features, from the first, differ between classes.
#' @param design `"shift"` or `"blocks"`.
#' @param distribution The noise: `"gaussian"`, `"t"`, `"cauchy"` or `"laplace"`, each multivariate,
#'   or the skewed `"gamma"` and `"chisq"`.
#' @param covariance The noise's scale matrix, or one variance for independent features.
#' @param df Degrees of freedom for `"t"` and `"chisq"`, and the shape for `"gamma"`.
#' @return A list of `x`, a samples by features matrix, and `y`, a factor.
#' @examples
#' set.seed(1)
#' first <- simulate_expression(n = c(40, 42), features = 10, shift = 2)
#' second <- simulate_expression(n = c(30, 30), features = 60, shift = 5, design = "blocks")
#' wide <- simulate_expression(n = c(30, 30), features = 1000, informative = 20)
#' dim(wide$x)
#' @export
simulate_expression <- function(
  n = c(40, 42),
  features = 10,
  shift = 2,
  informative = features,
  design = c("shift", "blocks"),
  distribution = c("gaussian", "t", "cauchy", "laplace", "gamma", "chisq"),
  covariance = 1,
  df = 5
) {
  if (length(n) == 0) {
    abort("{.arg n} must give the size of at least one class.")
  }
  n <- vapply(n, check_count, 1L, arg = "n")
  features <- check_count(features)
  check_limit(sum(as.double(n)) * features, "memory_cells", "cells")
  moved <- seq_len(features) <= check_count(informative, 0, features)
  distribution <- check_choice(distribution, eval(formals()$distribution))
  y <- factor(rep(seq_along(n), n), labels = names(n) %||% paste0("class", seq_along(n)))
  centres <- if (check_choice(design, c("shift", "blocks")) == "shift") {
    outer(seq_along(n) - 1, moved)
  } else if (length(n) == 2) {
    outer(c(1, -1), moved * ifelse(seq_len(features) <= informative / 2, 1, -1))
  } else {
    abort("{.code design = \"blocks\"} has two classes, but {.arg n} has length {length(n)}.")
  }
  noise <- draw_noise(length(y), features, distribution, check_number(df, 1e-3))
  x <- scale_noise(noise, covariance) + check_number(shift) * centres[as.integer(y), , drop = FALSE]
  dimnames(x) <- list(paste0("s", seq_along(y)), paste0("g", seq_len(features)))
  list(x = x, y = y)
}

draw_noise <- function(n, features, distribution, df) {
  cells <- n * features
  normal <- function() matrix(stats::rnorm(cells), n)
  switch(
    distribution,
    gaussian = normal(),
    t = normal() / sqrt(stats::rchisq(n, df) / df),
    cauchy = normal() / abs(stats::rnorm(n)),
    laplace = normal() * sqrt(stats::rexp(n)),
    gamma = matrix(stats::rgamma(cells, df), n),
    chisq = matrix(stats::rchisq(cells, df), n)
  )
}

scale_noise <- function(noise, covariance) {
  if (length(covariance) == 1) {
    return(noise * sqrt(check_number(covariance, 0)))
  }
  square <- is.numeric(covariance) && identical(dim(covariance), rep(ncol(noise), 2))
  root <- if (square && isSymmetric(unname(covariance))) {
    tryCatch(chol(covariance), error = function(e) NULL)
  }
  noise %*%
    (root %||%
      abort(
        "{.arg covariance} must be one variance, or a positive definite matrix with {ncol(noise)}
        rows."
      ))
}

#' Add outliers to data
#'
#' Moves randomly chosen cells by a uniform multiple of their feature's standard deviation, or
#' replaces them. The default spikes 10% of all cells. For the beta-NBC paper's outlying samples
#' set `samples` below 1; for the ORKDE paper's, replace whole samples with `share = 1` and
#' `values`.
#'
#' @param x A numeric matrix, data frame or vector, with samples in rows. Columns that are not
#'   numeric are left alone.
#' @param share The share of cells to damage within each chosen sample. Where that is not a whole
#'   number of cells, it is rounded up or down at random.
#' @param size The least and the greatest move, in units of `spread`.
#' @param samples The share of samples to damage.
#' @param direction Move cells `"up"`, `"down"` or `"both"` ways.
#' @param spread Each feature's unit; by default its standard deviation in `x`.
#' @param values A function that gives that many replacement values, to use in place of a move.
#' @return `x` with outliers. Its attribute `"contaminated"` is a logical matrix that marks them.
#' @examples
#' set.seed(1)
#' spiked <- contaminate(iris, share = 0.1)
#' mean(attr(spiked, "contaminated"))
#' scattered <- contaminate(rnorm(340), 1, samples = 40 / 340, values = function(n) runif(n, 6, 17))
#' @export
contaminate <- function(
  x,
  share = 0.1,
  size = c(5, 20),
  samples = 1,
  direction = c("up", "down", "both"),
  spread = NULL,
  values = NULL
) {
  columns <- if (is.data.frame(x)) which(vapply(x, is_number_column, NA))
  cells <- if (is.data.frame(x) || is.numeric(x)) {
    as.matrix(if (is.null(columns)) x else as.data.frame(x)[columns])
  }
  if (!is.numeric(cells) || length(cells) == 0) {
    abort("{.arg x} must be a numeric matrix, data frame or vector.")
  }
  hit <- choose_cells(dim(cells), check_number(share, 0, 1), check_number(samples, 0, 1))
  cells[hit] <- if (is.null(values)) {
    cells[hit] +
      draw_moves(sum(hit), size, direction) * feature_spread(cells, spread)[col(hit)[hit]]
  } else {
    drawn <- if (is.function(values)) values(sum(hit))
    if (length(drawn) != sum(hit)) {
      abort("{.arg values} must be a function that gives n values for n.")
    }
    drawn
  }
  if (is.data.frame(x)) {
    x[names(columns)] <- as.data.frame(cells)
  } else {
    x[] <- cells
  }
  structure(x, contaminated = `dimnames<-`(hit, dimnames(cells)))
}

choose_cells <- function(size, share, samples) {
  hit <- matrix(FALSE, size[1], size[2])
  rows <- sample.int(size[1], round(samples * size[1]))
  counts <- floor(share * size[2] + stats::runif(length(rows)))
  hit[cbind(rep(rows, counts), unlist(lapply(counts, sample.int, n = size[2])))] <- TRUE
  hit
}

draw_moves <- function(count, size, direction) {
  if (!is.numeric(size) || !length(size) %in% 1:2 || !all(is.finite(size))) {
    abort("{.arg size} must be one or two numbers.")
  }
  sign <- switch(
    check_choice(direction, c("up", "down", "both")),
    up = 1,
    down = -1,
    both = sample(c(-1, 1), count, replace = TRUE)
  )
  sign * stats::runif(count, min(size), max(size))
}

feature_spread <- function(cells, spread) {
  if (is.null(spread)) {
    spread <- apply(cells, 2, function(feature) stats::sd(feature[is.finite(feature)]))
  }
  if (!is.numeric(spread) || !length(spread) %in% c(1, ncol(cells)) || anyNA(spread)) {
    abort(
      "{.arg spread} must be one number or one for each feature.",
      "Without it, each feature needs two values."
    )
  }
  rep_len(spread, ncol(cells))
}
