#' Harris Hawks optimisation
#'
#' Minimises a function over a box, with the optimiser that finds the package's bandwidths. Hawks
#' explore while the prey has energy, then close in by a soft or a hard besiege, each with or
#' without rapid dives and Levy flights. [set.seed()] makes a search repeatable.
#'
#' As printed, the moves drift towards the origin and its diagonal, which flatters them on the
#' usual test functions. Here the box is scaled to a unit cube, each move takes a random hawk as
#' its origin and mirrors each axis at random, and a hawk moves only when it gains.
#'
#' @param fn A function of a numeric vector that returns one number. `NA` counts as infinitely bad.
#' @param lower,upper The box's finite bounds. The names of `lower` name the parameters.
#' @param hawks The size of the flock.
#' @param iterations The most iterations to run.
#' @param ... Further arguments for `fn`.
#' @param tolerance Stop once all hawks are this close to the best, as a share of the box.
#' @return A list, as from [optim()]: `par`, `value`, `counts` of evaluations, `convergence`, and
#'   `trace`, the best value after each iteration. `convergence` is 0 if the search settled, and 1
#'   if its last tenth still gained more than a millionth of all that it gained.
#' @inherit orkde_nb references
#' @examples
#' set.seed(1)
#' result <- hho(function(p) sum((p - c(3, -2))^2), lower = c(-10, -10), upper = c(10, 10))
#' result$par
#' @export
hho <- function(fn, lower, upper, hawks = 50, iterations = 100, ..., tolerance = 0) {
  if (!is.function(fn)) {
    abort("{.arg fn} must be a function.")
  }
  size <- max(length(lower), length(upper))
  if (
    !is.numeric(lower) ||
      !is.numeric(upper) ||
      !all(c(length(lower), length(upper)) %in% c(1, size)) ||
      size == 0 ||
      !all(is.finite(upper - lower) & lower <= upper)
  ) {
    abort("{.arg lower} and {.arg upper} must be finite, of one length, and in order.")
  }
  names <- if (length(lower) == size) names(lower)
  objective <- function(par) {
    names(par) <- names
    value <- fn(par, ...)
    if (length(value) != 1 || !is.numeric(value) && !identical(value, NA)) {
      abort(
        "{.arg fn} must return one number, not {.cls {class(value)}} of length {length(value)}."
      )
    }
    as.double(value)
  }
  result <- cpp_hho(
    objective,
    rep_len(as.double(lower), size),
    rep_len(as.double(upper), size),
    check_count(hawks, 2, 1e6),
    check_count(iterations, 1, 1e7),
    check_number(tolerance, 0, 1),
    sample.int(.Machine$integer.max, 1)
  )
  if (result$value == Inf) {
    abort("{.arg fn} gave no finite value anywhere that the hawks looked.")
  }
  trace <- result$trace
  known <- trace[is.finite(trace)]
  late_gain <- known[ceiling(0.9 * length(known))] - result$value
  list(
    par = stats::setNames(result$par, names),
    value = result$value,
    counts = c("function" = result$counts, gradient = NA),
    convergence = as.integer(
      length(trace) == iterations && isTRUE(late_gain > 1e-6 * (known[1] - result$value))
    ),
    trace = trace
  )
}
