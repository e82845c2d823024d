#' Training samples whose labels the data contradict
#'
#' Lists the samples whose out-of-fold probability for their own label is below 0.4 divided by the
#' number of classes, or less for a rare class, both at the training priors and at equal ones. Such
#' a sample may be mislabelled, or merely hard: check it against the records.
#'
#' The probability allows for how little a small class is known: with six samples it is under 0.8.
#'
#' With `drop_suspects = TRUE`, the share of wrong labels is estimated from those probabilities, and
#' the model is refitted with each label's weight lowered as far as it is likely to be wrong.
#' A class always keeps half of its weight, and that of four samples.
#'
#' @param fit A tuned adaptive model from [beta_nbc()] or [orkde_nb()].
#' @return A data frame, most contradicted first: `sample`, the `given` label, the `predicted` one
#'   and its `probability`.
#' @examples
#' labels <- replace(iris$Species, c(3, 120), c("virginica", "setosa"))
#' suspect_labels(beta_nbc(iris[1:4], labels))
#' @export
suspect_labels <- function(fit) {
  suspects <- tuned_results(fit)$suspects
  `row.names<-`(suspects[order(-suspects$probability), ], NULL)
}

tuned_results <- function(fit) {
  check_model(fit)$calibration %||%
    abort(
      "This model had no inner cross-validation.",
      "Fit it with {.code method = \"adaptive\"}, {.code tune = TRUE} and no joint density."
    )
}

# The held-out probability of each label. A rare class is improbable to begin with, so its labels
# must fail under equal priors too.
label_support <- function(scores, y) {
  given <- cbind(seq_along(y), as.integer(y))
  pmax(softmax(add_prior(scores, class_shares(y)))[given], softmax(scores)[given])
}

# For each sample, the chance that a true member of its class is unlike the others that were seen.
unseen_share <- function(y) 1.5 / (tabulate(y)[y] + 1)

find_suspects <- function(scores, y) {
  even <- 1 / nlevels(y)
  bound <- thresholds$suspect * sqrt(even * pmin(class_shares(y), even))
  which(label_support(scores, y) < bound[y])
}

# The shares of labels that may be random, and the prior probability of each.
random_labels <- list(share = c(0.02, 0.15, 0.35), prior = c(0.4, 0.35, 0.25))

# Each label's weight, from the probability that it is wrong. A class keeps at least half of its
# weight, and that of four samples.
label_weights <- function(scores, training) {
  y <- training$y
  blocks <- matrix(scores, length(y), nlevels(y) * length(random_labels$share))
  fit <-
    average_scores(blocks, y, training$runner, random_labels$share, prior = random_labels$prior)
  noise <- sum(fit$share * random_labels$share)
  support <- label_support(fit$scores, y)
  support <- support + (1 - support) * unseen_share(y)
  random <- noise / nlevels(y)
  wrong <- random * (1 - support) / ((1 - noise) * support + random)
  # Among many genes a wrong label outweighs several right ones, so it goes at lower odds.
  wide <- likeness(n_genes(training$source))
  lost <- ramp(wrong, wide * thresholds$wrong_label + (1 - wide) * c(0, 1))
  sizes <- tabulate(y, nlevels(y))
  spare <- pmax(pmin(sizes / 2, sizes - smallest_class - 1), 0)
  1 - lost * pmin(spare / pmax(c(rowsum(lost, y)), 1e-300), 1)[y]
}
