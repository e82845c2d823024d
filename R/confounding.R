# How far the classes' offsets differ, in typical SDs, if that is beyond doubt; else 0.
# Sequencing depth is arbitrary, so the size factors of counts are never in question.
offset_confounding <- function(training) {
  known <- !is.na(training$offsets)
  y <- droplevels(training$y[known])
  if (training$normaliser$counts || nlevels(y) < 2 || length(y) == nlevels(y)) {
    return(0)
  }
  offsets <- training$offsets[known] * max(training$normaliser$reference[, "precision"])
  means <- tapply(offsets, y, mean)
  df <- c(nlevels(y) - 1, length(y) - nlevels(y))
  ratio <- sum((means[y] - mean(offsets))^2) / df[1] / (sum((offsets - means[y])^2) / df[2])
  bound <- stats::qf(thresholds$confounding[["level"]], df[1], df[2], lower.tail = FALSE)
  # With two classes this is the gap between them.
  gap <- sqrt(2) * stats::sd(means)
  if (isTRUE(ratio > bound && gap > thresholds$confounding[["size"]])) gap else 0
}

# Held-out loss would reward an offset that follows the class, whatever its cause. So the offset is
# kept only if the classes separate well with it, and not without it. `fit_stages()` fits a model
# to the `aligned` training data or to the `plain`.
fit_despite_confounding <- function(gap, aligned, plain, settings, fit_stages) {
  separates <- function(fit, training) {
    tuned <- replace(settings, c("tune", "method"), list(TRUE, "adaptive"))
    inner <- fit$calibration %||% fit_stages(training, tuned, learn_linear())$calibration
    1 - inner$balanced_accuracy <= thresholds$separation * (1 - 1 / length(fit$levels))
  }
  fit <- fit_stages(aligned, settings)
  other <- if (!separates(fit, aligned)) fit_stages(plain, settings)
  kept <- !is.null(other) && separates(other, plain)
  finding <- sprintf("The arrays' offsets follow the class, by %.2g typical SDs.", gap)
  action <- if (kept) {
    "They were kept, since the classes separate well only with them."
  } else {
    "They were removed, since the classes do not depend on them."
  }
  hint <- "If the classes were processed apart, their other differences may be technical too."
  warn(finding, action, hint, class = "confounded_offset")
  fit <- if (kept) other else fit
  fit$plan[["Offsets"]] <- paste(finding, action)
  fit
}
