# A missing cell is taken for a low one where the data show a detection limit, and otherwise drops
# out. Labels play no part in that.

# In standard units. Whatever share up to a half is cut from the low end of a normal distribution,
# its mean lies about this far below that of the rest.
censored_distance <- 2.5

# The value that a missing cell stands for in each gene, or NA; NULL if there is no limit.
censored_values <- function(robust) {
  missing <- missing_shares(robust)
  seen <- missing < 1
  if (sum(missing[seen] > 0) < 2 || stats::var(missing[seen]) == 0) {
    return(NULL)
  }
  level <- rank(robust$centre[seen])
  bright <- level > mean(level)
  random <- mean(missing[seen][bright])
  evidence <- -sum(scale(level) * scale(rank(missing[seen]))) / sqrt(sum(seen))
  sure <- ramp(evidence, thresholds$limit_evidence) *
    ramp(1 - random / mean(missing[seen][!bright]), thresholds$limit_share)
  if (isTRUE(sure > 0)) {
    ifelse(missing > random & seen, -censored_distance * sure * (1 - random / missing), NA)
  }
}

# For each class, the features that it lacks more often than any would by chance.
missing_by_class <- function(training) {
  y <- training$y
  genes <- which(training$robust$missing >= smallest_class)
  if (length(genes) == 0) {
    return(list())
  }
  source <- keep_genes(training$source, genes)
  lacking <- map_blocks(source, "genes", training$runner, bounded = TRUE, function(view, index) {
    cells <- cpp_read_cells(view, new_normaliser(), NULL)
    rowsum(1 - t(is.finite(cells)), y)
  })
  lacking <- join_blocks(lacking, cbind)
  total <- rep(colSums(lacking), each = nlevels(y))
  chance <- stats::phyper(lacking - 1, total, length(y) - total, tabulate(y), lower.tail = FALSE)
  found <- matrix(stats::p.adjust(chance, "BH") < 0.05, nlevels(y))
  Filter(length, stats::setNames(apply(found, 1, \(own) genes[own], simplify = FALSE), levels(y)))
}

# The reason for the plan, which the user is told at once if such cells cannot be used.
explain_missing <- function(training, names) {
  if (all(missing_shares(training$robust) %in% 0:1)) {
    return(NULL)
  }
  found <- missing_by_class(training)
  lists <- vapply(found, function(genes) listed(names[genes], 10), "")
  findings <- sprintf("Missing mostly in class \"%s\": %s.", names(found), lists)
  limited <- !is.null(training$cell_model$censored)
  if (!limited && length(found) > 0) {
    inform(
      "Some features are missing in one class more than in the others.",
      sprintf("{findings[%d]}", seq_along(findings)),
      "The data show no detection limit, so those cells drop out. If they mean a low value, fill
      it in."
    )
  }
  paste(collapse = " ", c(
    if (limited) "Dim features are missing more often, as under a detection limit.",
    if (!limited) "The data show no detection limit.",
    findings
  ))
}
