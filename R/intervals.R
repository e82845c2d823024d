# Intervals for measures that are sums of one term for each sample. Samples of a group may err
# together, so their terms are summed before they are squared.

grouped_variance <- function(terms, groups) {
  if (!anyDuplicated(groups)) {
    return(sum(terms^2))
  }
  sums <- rowsum(terms, groups)
  sum(sums^2) * length(sums) / max(length(sums) - 1, 1)
}

# So many standard errors make an interval. A few groups give only a rough variance.
critical_value <- function(level, groups) {
  stats::qt((1 + level) / 2, if (anyDuplicated(groups)) max(length(unique(groups)) - 1, 1) else Inf)
}

# Clopper and Pearson's interval, at the number of independent samples that would be as precise.
share_interval <- function(hit, groups, level, overlap) {
  if (length(hit) == 0) {
    return(c(NA_real_, NA_real_))
  }
  size <- length(hit)
  if (anyDuplicated(groups)) {
    terms <- hit - mean(hit)
    # Until errors show otherwise, a group is taken to err as a whole.
    whole <- sum(table(groups)^2) / size
    design_effect <- (grouped_variance(terms, groups) + whole) / (sum(terms^2) + 1)
    size <- size / min(max(design_effect, 1), whole)
  }
  size <- size / (1 + overlap)
  hits <- size * mean(hit)
  stats::qbeta((1 + c(-level, level)) / 2, hits + 0:1, size - hits + 1:0)
}

# DeLong's terms: how far the share of the other side that a sample outranks is from the AUC.
auc_terms <- function(is_positive, score) {
  same <- ifelse(is_positive, sum(is_positive), sum(!is_positive))
  below <- (rank(score) - stats::ave(score, is_positive, FUN = rank)) / (length(score) - same)
  placement <- ifelse(is_positive, below, 1 - below)
  (placement - mean(placement[is_positive])) / sqrt(same * pmax(same - 1, 1))
}

# For the mean AUC of the classes in `focus`. `overlap` is as from fold_overlap().
auc_interval <- function(auc, truth, prob, focus, groups, level, overlap) {
  sizes <- tabulate(truth, nlevels(truth))[focus]
  focus <- focus[sizes > 0 & sizes < length(truth)]
  if (length(focus) == 0) {
    return(c(NA_real_, NA_real_))
  }
  terms <- vapply(focus, \(k) auc_terms(as.integer(truth) == k, prob[, k]), numeric(length(truth)))
  reach <- critical_value(level, groups) *
    sqrt(grouped_variance(rowMeans(terms), groups) * (1 + overlap))
  ends <- pmin(pmax(auc + c(-reach, reach), 0), 1)
  if (overlap > 0 || reach < 1e-12) {
    # Classes that never overlap show no variance, though so few pairs cannot prove an AUC of 1.
    units <- split(groups %||% seq_along(truth), truth, drop = TRUE)
    pairs <- min(lengths(lapply(units, unique)))
    most <- ((1 - level) / 2)^(1 / (2 * pairs))
    ends <- c(min(ends[1], most), max(ends[2], 1 - most))
  }
  ends
}

# Folds share training samples, so their errors move together. By Nadeau and Bengio's correction,
# that adds this multiple of the variance that independent samples would have.
fold_overlap <- function(folds) if (folds > 1) folds / (folds - 1) else 0

# For the mean of `differences`, samples by repeats, which are -1, 0 or 1.
paired_interval <- function(differences, groups, level, overlap) {
  samples <- nrow(differences)
  variance <- function(own) {
    # Classifiers that always agreed here may still differ on a few other samples.
    grouped_variance((own - mean(own)) / samples, groups) + 1 / length(unique(groups))^2
  }
  total <- variance(rowMeans(differences)) + overlap * mean(apply(differences, 2, variance))
  pmin(pmax(mean(differences) + c(-1, 1) * critical_value(level, groups) * sqrt(total), -1), 1)
}
