format_version <- 3L

# The arguments of the calling constructor, as a list with every field present.
own_arguments <- function() {
  mget(names(formals(sys.function(sys.parent()))), parent.frame())
}

# docs/architecture.md describes the fields.
new_sturdy_nb <- function(class, method, levels, counts, prior, prior_given, features, beta, kernel,
                          estimates, outlying_share, feature_map, normaliser, cell_model, rule,
                          calibration, ranking, whole_array, plan = character(), profiles = NULL,
                          shift_scorer = NULL, batch_count = NULL, adaptation = NULL,
                          covariates = NULL, cut_off = NULL) {
  fields <- own_arguments()[-1]
  structure(c(list(format_version = format_version), fields), class = c(class, "sturdy_nb"))
}

# Returns the model in the current format.
check_model <- function(fit, arg = "fit") {
  if (!inherits(fit, "sturdy_nb") || !is_number(fit$format_version)) {
    abort("{.arg {arg}} must be a model from {.fn beta_nbc} or {.fn orkde_nb}.")
  }
  migrate_model(check_format(fit))
}

check_format <- function(fit) {
  if (fit$format_version > format_version) {
    abort(
      "The model has format version {fit$format_version}, newer than this package's
      {format_version}.",
      "Update sturdybayes to use it."
    )
  }
  fit
}
