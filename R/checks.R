limits <- list(
  cells = 2e10, checked_cells = 2e9, memory_cells = 5e8, classes = 250, exact_points = 1e5,
  dimensions = 20
)

check_limit <- function(count, limit, what, hint = NULL) {
  if (count > limits[[limit]]) {
    abort("{big(count)} {what} are over the limit of {big(limits[[limit]])}.", hint)
  }
}

check_dots_empty <- function(...) {
  if (...length() == 0) {
    return(invisible())
  }
  given <- ...names() %||% character(...length())
  named <- given[!is.na(given) & nzchar(given)]
  if (length(named) == 0) {
    abort("Got {length(given)} unused argument{?s} without a name.", "Options must be named.")
  }
  known <- setdiff(names(formals(sys.function(sys.parent()))), "...")
  distance <- utils::adist(named[1], known)
  abort(
    "Unknown argument: {listed(named)}.",
    if (min(distance) <= 2) "Did you mean {.arg {known[which.min(distance)]}}?"
  )
}

is_number <- function(x) {
  is.numeric(x) && length(x) == 1 && is.finite(x)
}

# A vector of all the choices, as in a function's signature, stands for the first.
check_choice <- function(x, choices, arg = deparse(substitute(x))) {
  if (identical(x, choices)) {
    return(choices[1])
  }
  if (!is_string(x) || !x %in% choices) {
    abort("{.arg {arg}} must be one of {listed(choices, 30)}.")
  }
  x
}

check_flag <- function(x, arg = deparse(substitute(x))) {
  if (!isTRUE(x) && !isFALSE(x)) {
    abort("{.arg {arg}} must be TRUE or FALSE.")
  }
  x
}

check_number <- function(x, lower = -Inf, upper = Inf, arg = deparse(substitute(x)), or = "") {
  if (!is_number(x) || x < lower || x > upper) {
    abort(paste0(
      "{.arg {arg}} must be {or}a number",
      if (is.finite(upper)) " from {lower} to {upper}",
      if (is.finite(lower) && !is.finite(upper)) " of at least {lower}",
      "."
    ))
  }
  as.double(x)
}

check_count <- function(x, lower = 1, upper = .Machine$integer.max, arg = deparse(substitute(x))) {
  if (!is_number(x) || x != round(x) || x < lower || x > upper) {
    abort("{.arg {arg}} must be a whole number from {lower} to {big(upper)}.")
  }
  as.integer(x)
}

# NULL stands for "auto".
check_auto_number <- function(x, lower, upper, arg = deparse(substitute(x))) {
  if (!identical(x, "auto")) check_number(x, lower, upper, arg, or = "\"auto\" or ")
}

check_installed <- function(package, purpose) {
  if (!requireNamespace(package, quietly = TRUE)) {
    abort("Install the {.pkg {package}} package to {purpose}.")
  }
}

check_prior <- function(prior, classes) {
  if (
    !is.numeric(prior) || length(prior) != length(classes) || !all(is.finite(prior) & prior > 0)
  ) {
    abort("{.arg prior} must have a positive number for each class: {listed(classes, 10)}.")
  }
  if (!is.null(names(prior))) {
    if (!setequal(names(prior), classes)) {
      abort("{.arg prior} names {listed(names(prior))}, but the classes are {listed(classes)}.")
    }
    prior <- prior[match(classes, names(prior))]
  }
  stats::setNames(as.vector(prior) / sum(prior), classes)
}
