# The folds of cross_validate(): `folds`, a samples by repeats matrix of their numbers; the `groups`
# that they keep whole; and the names of the `batches`, if those are the folds.
plan_folds <- function(dataset, folds, repeats, runner) {
  y <- dataset$samples$label
  samples <- dataset$samples
  given <- if (!is.null(samples$fold)) list(folds = cbind(as.integer(as_labels(samples$fold))))
  if (inherits(folds, "sturdy_cv")) {
    given <- earlier_folds(folds, dataset)
    dataset$samples$group <- samples$group %||% given$groups
  }
  groups <- with_replicates(dataset, runner, dealing = is.null(given))
  if (!is.null(given)) {
    check_given_folds(given, repeats, dataset)
    return(replace(given, "groups", list(groups)))
  }
  if (!is.null(samples$batch)) {
    batch <- factor(samples$batch)
    announce_batches(y, batch)
    folds <- matrix(as.integer(batch), length(y), repeats)
    return(list(folds = folds, groups = groups, batches = levels(batch)))
  }
  count <- check_count(folds, 2, length(y))
  deal <- function() as.integer(make_folds(y, stats::runif(length(y)), count, groups))
  list(folds = replicate(repeats, deal()), groups = groups)
}

earlier_folds <- function(cv, dataset) {
  y <- dataset$samples$label
  first <- cv$predictions[cv$predictions$repetition == 1, ]
  rows <- pair_samples(first$sample, nrow(first), sample_labels(dataset$source), length(y), "folds")
  if (nrow(first) != length(y) || any(as.character(first$truth[rows]) != y)) {
    abort("{.arg folds} is a result for other samples or other labels.")
  }
  folds <- matrix(cv$predictions$fold, nrow(first))[rows, , drop = FALSE]
  list(folds = folds, groups = cv$groups[rows], batches = cv$batches)
}

check_given_folds <- function(given, repeats, dataset) {
  if (repeats > 1 && repeats != ncol(given$folds)) {
    abort("{.arg repeats} cannot deal anew the {.arg folds} that were given.")
  }
  fold <- given$folds[, 1]
  if (length(unique(fold)) < 2) {
    abort("{.arg folds} must have at least two folds.")
  }
  groups <- dataset$samples$group
  parted <- unique(groups[fold != fold[match(groups, groups)]])
  if (length(parted) > 0 && is.null(given$batches)) {
    abort("{.arg folds} part samples of the same group: {listed(parted)}.")
  }
}

announce_batches <- function(y, batch) {
  if (nlevels(batch) < 2) {
    abort(
      "Leaving out a batch needs at least two, but {.arg batch} has only {listed(levels(batch))}."
    )
  }
  check_batches(y, batch)
  inform("Leaving out one batch at a time: {listed(levels(batch), 10)}.")
}

# The dataset's groups, joined with its replicates, which are found as a fit at the defaults does.
with_replicates <- function(dataset, runner, dealing) {
  own <- dataset$samples$group %||% seq_along(dataset$samples$label)
  if (n_genes(dataset$source) <= thresholds$raw_width[1]) {
    return(match(own, own))
  }
  replicates <- find_replicates(label_free_training(dataset, runner))
  groups <- join_groups(replicates, own)
  if (length(unique(groups)) < length(unique(own))) {
    sets <- split(sample_labels(dataset$source), replicates)
    sets <- vapply(sets[lengths(sets) > 1], paste, "", collapse = ", ")
    inform(
      paste(
        "Found {length(sets)} set{?s} of replicates, and",
        if (dealing) "kept each in one fold:" else "trained on none whose partner was held out:",
        "{listed(sets)}."
      ),
      "If the samples have other ties, give them as {.arg groups}."
    )
  }
  groups
}

# For each fold: the samples to `test`, those `spared` from training, and a random `stream`.
fold_tasks <- function(dataset, folds) {
  y <- dataset$samples$label
  groups <- dataset$samples$group
  tasks <- do.call(c, lapply(seq_len(ncol(folds)), function(repetition) {
    tests <- split(seq_along(y), folds[, repetition])
    by_class <- groups_by_class(y[unlist(tests)], groups[unlist(tests)])
    own <- Map(tests, seq_along(tests), f = function(test, fold) {
      balancing <- if (is.null(dataset$samples$batch) && length(tests) > max(lengths(by_class))) {
        balancing_samples(test, fold, y, groups, by_class)
      }
      spared <- c(which(groups %in% groups[test]), balancing)
      list(test = test, spared = spared, repetition = repetition, fold = fold)
    })
    stats::setNames(own, sprintf("fold %d of repeat %d", seq_along(tests), repetition))
  }))
  Map(c, tasks, stream = sample.int(.Machine$integer.max, length(tasks)))
}

# Where there are too many folds to stratify, the held-out class would always be the smaller one in
# training. So each class that `test` lacks gives up a group too, in turn, if it has three or more.
balancing_samples <- function(test, fold, y, groups, by_class) {
  giving <- which(tabulate(y[test], nlevels(y)) == 0 & lengths(by_class) > 2)
  unlist(lapply(giving, function(k) {
    which(as.integer(y) == k & groups == by_class[[k]][fold %% length(by_class[[k]]) + 1])
  }))
}
