register_engines <- function(...) {
  for (engine in setdiff(c("beta_nbc", "orkde_nb"), parsnip::get_from_env("naive_Bayes")$engine)) {
    register_engine(engine)
  }
}

register_engine <- function(engine) {
  set <- function(setter, ...) {
    setter(model = "naive_Bayes", mode = "classification", eng = engine, ...)
  }
  set(parsnip::set_model_engine)
  set(parsnip::set_dependency, pkg = "sturdybayes")
  set(
    parsnip::set_fit,
    value = list(
      interface = "data.frame",
      protect = c("x", "y"),
      func = c(pkg = "sturdybayes", fun = engine),
      defaults = list()
    )
  )
  set(
    parsnip::set_encoding,
    options = list(
      predictor_indicators = "none",
      compute_intercept = FALSE,
      remove_intercept = FALSE,
      allow_sparse_x = TRUE
    )
  )
  finish <- list(
    class = function(calls, object) unname(call_every_sample(calls, object$fit)),
    prob = function(prob, object) complete_probabilities(prob, object$fit, object$lvl)
  )
  for (type in names(finish)) {
    set(
      parsnip::set_pred,
      type = type,
      value = list(
        pre = NULL,
        post = finish[[type]],
        func = c(fun = "predict"),
        args = list(object = quote(object$fit), newdata = quote(new_data), type = type)
      )
    )
  }
  if (engine == "orkde_nb") {
    parsnip::set_model_arg(
      "naive_Bayes",
      engine,
      parsnip = "smoothness",
      original = "adjust",
      func = list(pkg = "dials", fun = "smoothness"),
      has_submodel = FALSE
    )
  }
}
