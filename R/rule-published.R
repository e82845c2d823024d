# The beta-NBC as printed: class `mean`s and pooled `variance`s of the scored genes, and what
# eqs. 17 to 19 need to find an outlying sample.
new_published_rule <- function(mean, variance, beta, threshold, log_cut_off, log_weight_range) {
  new_rule(own_arguments(), "sturdy_published")
}

#' @export
rule_scores.sturdy_published <- function(rule, fit, view, by_gene, runner) {
  plain <- uncleaned_cells(fit, view, runner)
  outlying <- as.double(published_outlying(rule, plain$cells))
  scores <- cpp_published_scores(plain$cells, rule, outlying, by_gene, runner)
  list(scores = scores, diagnostics = plain$diagnostics)
}

#' @export
rule_coef.sturdy_published <- function(rule, fit) {
  lapply(
    list(mean = rule$mean, sd = sqrt(rule$variance)), feature_table, fit, fit$feature_map$scored
  )
}

#' @export
rule_weights.sturdy_published <- function(rule, fit) {
  used <- rule$variance > 0
  weights <- matrix(0, length(fit$feature_map$read), length(fit$levels))
  weights[scored_places(fit)[used], ] <- rule$mean[used, ] / rule$variance[used]
  squares <- rule$mean[used, , drop = FALSE]^2 / rule$variance[used]
  list(weights = weights, intercept = -colSums(squares) / 2)
}

published_betas <- c(0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5)
published_beta0 <- 0.1

log_sum_exp <- function(logs) row_log_sum_exp(matrix(logs, 1))

# The estimator resists up to half of a class, so fewer effective samples than a quarter is a
# failure.
has_collapsed <- function(model, y) {
  any(model$effective < pmax(1.5, tabulate(y, nlevels(y)) / 4))
}

# Section 2.3.3, summed over the classes since they share their variances. The loss falls as
# the held-out weights rise, so this is the log of their sum, which does not underflow.
held_out_support <- function(cells, y, folds, beta, runner) {
  terms <- lapply(split(seq_along(y), folds), function(test) {
    rest <- replace(y, test, NA)
    model <- cpp_published_fit(cells, rest, beta, runner)
    own <- cbind(seq_along(test), as.integer(y[test]))
    distance <- cpp_published_distances(cells[, test, drop = FALSE], model)[own]
    log_determinant <- sum(log(model$variance[model$variance > 0]))
    -published_beta0 / 2 * (distance + log_determinant / (1 + published_beta0)) -
      log(tabulate(y)[y[test]] * tabulate(y[test])[y[test]])
  })
  log_sum_exp(unlist(terms))
}

choose_published_beta <- function(cells, training) {
  y <- training$y
  workable <- published_betas[1]
  for (beta in published_betas) {
    if (has_collapsed(cpp_published_fit(cells, y, beta, training$runner), y)) {
      break
    }
    workable <- union(workable, beta)
  }
  folds <- inner_folds(y, content_keys(training$source, training$runner), training$groups)[[1]]
  whole_class <- any(table(folds, y) == rep(tabulate(y), each = nlevels(folds)))
  if (length(workable) == 1 || whole_class) {
    return(workable[1])
  }
  support <- vapply(workable, \(beta) held_out_support(cells, y, folds, beta, training$runner), 1)
  workable[which.max(support)]
}

learn_published_rule <- function(training, settings, beta, threshold) {
  y <- training$y
  plain <- plain_cells(training, settings)
  beta <- beta %||% choose_published_beta(plain$cells, training)
  model <- cpp_published_fit(plain$cells, y, beta, training$runner)
  if (has_collapsed(model, y)) {
    abort(
      "The beta-weights collapsed: classes of {toString(tabulate(y))} samples rest on
      {toString(round(model$effective, 1))} of them.",
      "A sample's weight multiplies over all {length(plain$genes)} features, and starts from unit
      variances.",
      "Use fewer {.arg features}, a smaller {.arg beta} than {beta}, or
      {.code method = \"adaptive\"}."
    )
  }
  log_weights <- -beta / 2 * cpp_published_distances(plain$cells, model)
  own <- split(log_weights[cbind(seq_along(y), as.integer(y))], y)
  cut_offs <- vapply(own, FUN.VALUE = 1, function(logs) {
    max(logs) + log(stats::quantile(exp(logs - max(logs)), 0.03, names = FALSE))
  })
  rule <- new_published_rule(
    model$mean, model$variance, beta, threshold,
    log_sum_exp(pmax(cut_offs, -1e300)), range(row_log_sum_exp(log_weights))
  )
  new_learned(rule, plain$genes, plain$signal)
}

# Eq. 18, with the threshold of eq. 17 or eq. 19. The latter's range includes the new sample.
published_outlying <- function(rule, cells) {
  if (rule$beta == 0) {
    return(logical(ncol(cells)))
  }
  weight <- row_log_sum_exp(-rule$beta / 2 * cpp_published_distances(cells, rule))
  if (rule$threshold == "quantile") {
    return(weight < rule$log_cut_off)
  }
  range <- rule$log_weight_range
  weight <
    row_log_sum_exp(cbind(log(0.9) + pmin(range[1], weight), log(0.1) + pmax(range[2], weight)))
}
