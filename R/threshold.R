#' Choose a cut-off for a wanted sensitivity or specificity
#'
#' Calling a sample positive when its probability is at least the cut-off gave the wanted rate on
#' the out-of-fold probabilities. The cut-off is the quantile at which a new sample is expected to
#' meet that rate, so with few samples it lies at the most extreme one seen. Like the
#' probabilities themselves, it holds for data like the training set, at the fit's `prior`.
#'
#' @param cv The result of [cross_validate()] or [validate_model()].
#' @param positive The class that the test is to detect; by default any that `cv` was given.
#' @param sensitivity,specificity The wanted rate. Give one of them.
#' @seealso [set_threshold()]
#' @return One number: the cut-off on the positive class's probability.
#' @examples
#' set.seed(1)
#' data <- simulate_expression(c(healthy = 100, ill = 100), features = 5, shift = 1)
#' cv <- cross_validate(data$x, data$y)
#' choose_threshold(cv, "ill", sensitivity = 0.9)
#' @export
choose_threshold <- function(cv, positive = cv$positive, sensitivity = NULL, specificity = NULL) {
  prob <- cv_probabilities(cv)
  if (is.null(positive)) {
    abort("{.arg positive} must name a class: {listed(colnames(prob), 10)}.")
  }
  positive <- check_choice(as.character(positive), colnames(prob), "positive")
  if (is.null(sensitivity) == is.null(specificity)) {
    abort("Give either {.arg sensitivity} or {.arg specificity}.")
  }
  is_positive <- cv$predictions$truth == positive
  lower_quantile <- function(values, share) {
    if (all(is.na(values))) {
      abort("That rate cannot be estimated: no sample that it applies to has a probability.")
    }
    max(lower_bound(values[!is.na(values)], share), min(values, na.rm = TRUE))
  }
  if (is.null(specificity)) {
    return(unname(lower_quantile(prob[is_positive, positive], 1 - check_number(sensitivity, 0, 1))))
  }
  highest <- -lower_quantile(-prob[!is_positive, positive], 1 - check_number(specificity, 0, 1))
  unname(highest * (1 + 1e-15) + .Machine$double.xmin)
}

#' Make a model call by a cut-off
#'
#' The model then calls `positive` whenever its probability is at least `threshold`, and otherwise
#' the most probable of the other classes. Its probabilities do not change. The cut-off is saved
#' with the model, so that the saved file is the whole test. It applies to the probabilities that
#' [predict()][predict.sturdy_nb] gives, so another `prior` there moves the sensitivity.
#'
#' Samples from another laboratory get lower probabilities, so the same cut-off would miss many of
#' them. For such samples, and in a model from [adapt_model()], the cut-off is moved to keep its
#' operating point: it is limited to where the training classes overlap, and shrinks with the
#' scores. If the classes did not overlap, such a sample gets its most probable class.
#'
#' @param fit A model from [beta_nbc()] or [orkde_nb()].
#' @param positive The class that the test is to detect.
#' @param threshold The cut-off, as from [choose_threshold()]; or `NULL` to remove it.
#' @return The model.
#' @examples
#' fit <- set_threshold(beta_nbc(Species ~ ., data = iris), "virginica", 0.05)
#' table(predict(fit, iris), iris$Species)
#' @export
set_threshold <- function(fit, positive, threshold) {
  fit <- check_model(fit)
  if (missing(threshold) || missing(positive) && !is.null(threshold)) {
    abort("Give the {.arg positive} class and its {.arg threshold}.")
  }
  fit["cut_off"] <- list(if (!is.null(threshold)) {
    list(
      positive = check_choice(as.character(positive), fit$levels, "positive"),
      # To rule out negatives that reach 1, choose_threshold() goes just past it.
      value = check_number(threshold, 0, 1 + 1e-14)
    )
  })
  fit
}

# Returns the model's `cut_off`, with a `value` for each sample. Where the classes' out-of-fold
# scores do not overlap, a threshold among those of one class costs it samples and gains nothing.
# Shifted samples have lower scores, and would lose many more. So for them the threshold is limited
# to the overlap, and shrinks with the scores.
adjust_cut_off <- function(model, blend_weight) {
  cut_off <- model$cut_off
  weight <- 1 - (1 - blend_weight) * (1 - (model$adaptation$strength %||% 0))
  if (is.null(cut_off) || is.null(model$shift_scorer) || !any(weight > 0)) {
    return(cut_off)
  }
  positive <- match(cut_off$positive, model$levels)
  training_prior <- if (model$prior_given) model$prior else proportions(model$counts)
  shifted_prior <- proportions(training_prior^model$prior_given)
  training_odds <- stats::qlogis(training_prior[[positive]])
  evidence <- stats::qlogis(min(cut_off$value, 1)) - training_odds
  oof_evidence <- class_odds(model$calibration$scores, model)[, positive] -
    stats::qlogis(proportions(model$counts)[positive])
  is_positive <- model$calibration$label == cut_off$positive
  overlap <- c(
    min(stats::quantile(oof_evidence[is_positive], label_noise), 0),
    max(stats::quantile(oof_evidence[!is_positive], 1 - label_noise), 0)
  )
  shifted_odds <- stats::qlogis(shifted_prior[[positive]]) +
    model$shift_scorer$margin_ratio * min(max(evidence, overlap[1]), overlap[2])
  odds <- (1 - weight) * (evidence + training_odds) + weight * shifted_odds
  odds[weight == 1] <- shifted_odds
  replace(cut_off, "value", list(ifelse(weight > 0, stats::plogis(odds), cut_off$value)))
}
