# Predictors beside the genes. Each adds its naive Bayes evidence, times a weight that allows for
# what the genes and the other covariates already say.
# - `terms`: for each covariate, its `weights`, with a row for each of its `levels` or one for a
#   number, and its `intercept`. A number also has the `bounds` and `scale` of ordinary values.
# - `weight`: the multiplier that each term holds.
# - `scores`: their part in the training samples' held-out scores; or NULL.
new_covariates <- function(terms, weight, scores = NULL) own_arguments()

new_term <- function(weights, intercept, levels = NULL, bounds = NULL, scale = NULL) own_arguments()

has_genes <- function(fit) length(fit$features) > 0

check_has_genes <- function(fit) {
  if (!has_genes(fit)) abort("This model has covariates alone, and no expression values.")
  fit
}

# Each class's shares are shrunk towards those of all samples, by one sample for each level.
fit_factor_term <- function(values, y) {
  values <- droplevels(values)
  counts <- unclass(table(values, y))
  smoothed <- counts + nlevels(values) * proportions(rowSums(counts))
  logs <- log(unname(smoothed) / rep(colSums(smoothed), each = nlevels(values)))
  new_term(logs - rowMeans(logs), numeric(nlevels(y)), levels(values))
}

# A far value counts as the furthest ordinary one, and further out it fades: it may be a code or
# a slip.
bounded_values <- function(values, term) {
  value <- pmin(pmax(values, term$bounds[1]), term$bounds[2])
  weight <- 1 - ramp(abs(values - value) / term$scale, c(4.5, 13.5))
  lapply(list(value = value, weight = weight), replace, is.na(values), 0)
}

fit_number_term <- function(values, y, runner) {
  term <- new_term(matrix(0, 1, nlevels(y)), numeric(nlevels(y)), bounds = c(-Inf, Inf), scale = 1)
  distinct <- length(unique(values[!is.na(values)]))
  if (distinct < 2) {
    return(term)
  }
  source <- new_source(matrix(values), TRUE)
  robust <- robust_fit(source, y, new_normaliser(), NULL, default_beta, runner)
  # Of two values, neither is an outlier.
  if (distinct > 2 && isTRUE(robust$pooled > 0)) {
    term[c("bounds", "scale")] <- list(c(compute_outlier_bounds(robust)), c(robust$pooled))
  }
  cells <- bounded_values(values, term)
  sizes <- c(tapply(cells$weight, y, sum, default = 0))
  overall <- stats::weighted.mean(cells$value, cells$weight)
  means <- c(tapply(cells$weight * cells$value, y, sum, default = 0)) / sizes
  means <- unname(replace(means, sizes == 0, overall))
  squares <- function(around) sum(cells$weight * (cells$value - around)^2)
  # One sample's worth of the total variance keeps a perfect split finite.
  variance <- (squares(means[y]) + squares(overall) / sum(sizes)) / max(sum(sizes) - nlevels(y), 1)
  slope <- (means - mean(means)) / max(variance, .Machine$double.xmin)
  replace(term, c("weights", "intercept"), list(t(slope), -slope * (means + mean(means)) / 2))
}

fit_terms <- function(columns, y, runner) {
  lapply(columns, function(values) {
    if (is.factor(values)) fit_factor_term(values, y) else fit_number_term(values, y, runner)
  })
}

# Samples by classes. What is missing adds nothing.
term_scores <- function(term, values) {
  if (is.null(term$levels)) {
    cells <- bounded_values(values, term)
    return(cells$weight * (cells$value %o% c(term$weights)) + cells$weight %o% term$intercept)
  }
  rows <- match(levels(values), term$levels)[values]
  rbind(term$weights, 0)[replace(rows, is.na(rows), length(term$levels) + 1), , drop = FALSE]
}

# A column for each covariate, of its scores for each sample within each class.
covariate_scores <- function(terms, columns) {
  scores <- Map(term_scores, terms, columns[names(terms)])
  matrix(unlist(scores, use.names = FALSE), ncol = length(terms))
}

# The multipliers of the columns of `evidence` that do best beside `others`. Naive Bayes has 1.
weigh_evidence <- function(evidence, others, y, start = rep(1, ncol(evidence))) {
  precision <- 4
  truth <- col(others) == as.integer(y)
  noise <- label_noise / 5
  at <- NULL
  evaluate <- function(weight) {
    if (!identical(weight, at$weight)) {
      prob <- softmax(others + c(evidence %*% weight))
      given <- rowSums(prob * truth)
      errors <- c(given / (given + noise) * (prob - truth))
      at <<- list(
        weight = weight, loss = precision * sum((weight - 1)^2) / 2 - sum(log(given + noise)),
        gradient = precision * (weight - 1) + c(crossprod(evidence, errors))
      )
    }
    at
  }
  stats::optim(
    start, \(weight) evaluate(weight)$loss, \(weight) evaluate(weight)$gradient,
    method = "L-BFGS-B", lower = 0
  )$par
}

# The covariates' `weight`, and their held-out `scores`, which no sample's own label has weighed.
tune_covariates <- function(dataset, gene_scores, runner) {
  y <- dataset$samples$label
  columns <- dataset$source$covariates
  key <- order(do.call(order, c(unname(columns), list(gene_scores[, 1]))))
  folds <- inner_folds(y, (key * 0.7548776662) %% 1, dataset$samples$group)[[1]]
  entries <- lapply(levels(folds), function(fold) rep(folds == fold, nlevels(y)))
  evidence <- matrix(0, length(gene_scores), length(columns))
  for (own in entries) {
    test <- own[seq_along(y)]
    terms <- fit_terms(lapply(columns, `[`, !test), y[!test], runner)
    evidence[own, ] <- covariate_scores(terms, lapply(columns, `[`, test))
  }
  others <- add_prior(gene_scores, class_shares(y))
  # Starting low keeps the search away from the flat loss of overconfident scores.
  weight <- weigh_evidence(evidence, others, y, rep(1 / length(columns), length(columns)))
  scores <- 0 * gene_scores
  for (own in entries) {
    rest <- !own[seq_along(y)]
    held <- weigh_evidence(evidence[!own, , drop = FALSE], others[rest, ], y[rest], weight)
    scores[own] <- evidence[own, , drop = FALSE] %*% held
  }
  list(weight = weight, scores = scores)
}

add_covariates <- function(fit, dataset, runner) {
  y <- dataset$samples$label
  terms <- fit_terms(dataset$source$covariates, y, runner)
  tuned <- list(weight = rep(1, length(terms)))
  if (!is.null(fit$calibration)) {
    tuned <- tune_covariates(dataset, fit$calibration$scores, runner)
    total <- fit$calibration$scores + tuned$scores
    judged <- judge_scores(total, y, sample_labels(dataset$source), fit$calibration$weight)
    fit$calibration[names(judged)] <- judged
    fit$calibration$gain <- gain_over_guessing(calibrate(total, y, runner)$loss, y, runner)
    fit$plan[["Covariates"]] <- "Each was weighed by what it adds to the held-out scores."
  }
  terms <- Map(terms, tuned$weight, f = function(term, weight) {
    replace(term, c("weights", "intercept"), list(weight * term$weights, weight * term$intercept))
  })
  replace(fit, "covariates", list(new_covariates(terms, tuned$weight, tuned$scores)))
}

# What a table of covariates alone starts from.
model_without_genes <- function(dataset, settings, class) {
  y <- dataset$samples$label
  none <- matrix(0, 0, nlevels(y))
  range <- matrix(0, 0, 2, dimnames = list(NULL, c("centre", "precision")))
  calibration <- if (settings$tune) {
    scores <- matrix(0, length(y), nlevels(y))
    new_calibration(scores[1, ], NULL, NA, NA, 0, NULL, 0, scores, y, rep(1, length(y)))
  }
  new_sturdy_nb(
    class, settings$method, levels(y), tabulate(y), settings$prior, settings$prior_given,
    features = character(), beta = default_beta, kernel = NULL,
    estimates = list(mean = none, sd = none), outlying_share = 0,
    feature_map = fit_feature_map(dataset, integer(), integer(), NULL),
    normaliser = new_normaliser(), cell_model = new_cell_model(range, NULL, signal = numeric()),
    rule = new_cell_rule(none, none), calibration = calibration, ranking = NULL, whole_array = NULL
  )
}

# Adds the covariates' part to the `result` of score_source().
with_covariates <- function(result, fit, source, by_gene) {
  terms <- fit$covariates$terms
  if (is.null(terms)) {
    return(result)
  }
  size <- c(n_samples(source), length(fit$levels))
  parts <- covariate_scores(terms, source$covariates)
  if (by_gene) {
    genes <- matrix(result$scores, ncol = size[2])
    own <- matrix(aperm(array(parts, c(size, length(terms))), c(1, 3, 2)), ncol = size[2])
    width <- ncol(result$scores) + size[2] * length(terms)
    result$scores <- matrix(rbind(genes, own), size[1], width)
  } else {
    result$scores <- result$scores + rowSums(parts)
  }
  if (!has_genes(fit)) {
    result$refusal[Reduce(`&`, lapply(source$covariates, is.na))] <- "empty"
  }
  result
}

# Their rows of linear_rule(), named as by model.matrix().
covariate_weights <- function(fit) {
  terms <- fit$covariates$terms
  weights <- Map(terms, names(terms), f = function(term, name) {
    `rownames<-`(term$weights, paste0(name, term$levels)[seq_len(nrow(term$weights))])
  })
  list(
    weights = do.call(rbind, unname(weights)),
    intercept = Reduce(`+`, lapply(terms, `[[`, "intercept"), 0)
  )
}
