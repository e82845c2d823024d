# A learner supplies one kind of candidate rules.
# - `shape`: whether it ranks genes by their spread and shape too.
# - `candidates(sizes, samples)` lists their `size`, `decorrelate`, `dense` and `prior` weight.
# - `scores(sets, candidates, runner)` gives, for each training set, the candidates' scores of
#   its held-out samples.
# - `rule(set, candidates, runner)` fits their sum, each times its `coefficient`: parts of
#   new_cell_rule() over the set's best genes, and their `signal`.
new_learner <- function(name, shape, candidates, scores, rule) own_arguments()

# What is learnt from the samples outside each fold, or from all if there is one fold: see
# src/core/classify/training_set.h. The labels of those that are `held_out` are NA.
training_sets <- function(fold, cells, y, shape, training, settings) {
  options <- ranking_options(training, settings)
  eligible <- if (nlevels(fold) > 1) settings$eligible
  count <- if (is.null(eligible)) cells$depth else length(cells$genes)
  ranked <- cpp_rank_genes(cells, y, fold, shape, options, count, training$runner)
  ranked[seq_along(eligible)] <- Map(ranked[seq_along(eligible)], eligible, f = function(set, own) {
    rows <- utils::head(which(cells$genes[set$genes] %in% own), cells$depth)
    kept <- list(set$genes[rows], set$relevance[rows], set$summary[rows, , drop = FALSE])
    replace(set, c("genes", "relevance", "summary"), kept)
  })
  Map(ranked, split(seq_along(y), fold), f = function(set, held_out) {
    if (nlevels(fold) > 1) y[held_out] <- NA
    c(set, list(cells = cells, y = y, held_out = held_out, shrinkage = settings$shrinkage))
  })
}

# Some of a set's cells, with its markers restored.
pick_cells <- function(set, rows, samples = seq_along(set$y)) {
  c(cpp_pick_cells(set$cells, set$markers, rows, samples), list(
    genes = set$cells$genes[rows], range = set$cells$range[rows, , drop = FALSE],
    markers = move_markers(set$markers, seq_along(set$cells$genes), rows)
  ))
}

# The best `genes`, their `relevance`, and each one's rank in each inner fold.
new_ranking <- function(genes, relevance, fold_ranks = NULL) own_arguments()

candidate_sizes <- function(depth, choose) {
  sizes <- if (choose) c(if (likeness(depth) < 1) c(1, 3), 10, 30, 100, 300, 1000)
  as.integer(c(sizes[sizes < 0.8 * depth], depth))
}

# Each learner's scores of the held-out samples, averaged over the partitions into folds.
held_out_scores <- function(learners, candidates, sets, runner) {
  rows <- unlist(lapply(sets, `[[`, "held_out"))
  Map(learners, candidates, f = function(learner, own) {
    unname(rowsum(do.call(rbind, learner$scores(sets, own, runner)), rows)) / tabulate(rows)
  })
}

# Chooses genes and fits the learners' rule, by an inner cross-validation if there are folds.
# The first learner is the classifier's own.
learn_averaged_rule <- function(training, learners, settings) {
  y <- training$y
  runner <- training$runner
  shape <- learners[[1]]$shape
  cells <- hold_cells(training, screen_genes(training, settings, shape))
  sizes <- candidate_sizes(cells$depth, settings$choose)
  candidates <- lapply(learners, function(learner) learner$candidates(sizes, length(y)))
  begin_stage(runner, "Tuning")
  sets <- do.call(c, lapply(training$folds, training_sets, cells, y, shape, training, settings))
  calibration <- NULL
  if (settings$tune) {
    scores <- held_out_scores(learners, candidates, sets, runner)
    tuning <- average_candidates(candidates, scores, y, runner)
    candidates <- tuning$candidates
    calibration <- fit_calibration(tuning, learners, training, settings$drop_suspects)
    cells$sample_weight <- calibration$weight
  } else {
    candidates <- lapply(candidates, c, coefficient = 1 / length(learners))
  }
  set <- training_sets(one_fold(y), cells, y, shape, training, settings)[[1]]
  fold_ranks <- lapply(sets, function(own) {
    replace(rep(Inf, length(cells$genes)), own$genes, seq_along(own$genes))[set$genes]
  })
  best <- cells$genes[set$genes]
  ranking <- new_ranking(best, set$relevance, do.call(cbind, fold_ranks))
  scored <- if (settings$panel) sort(best) else seq_len(n_genes(training$source))
  read <- genes_to_read(training, settings, scored)
  parts <- sum_rules(learners, candidates, set, read, runner)
  rule <- new_cell_rule(parts$slope, parts$level, parts$tables)
  classes <- if (settings$tune) {
    list(
      signatures = move_signatures(class_signatures(set), cells$genes, read),
      shortfalls = held_out_shortfalls(sets[seq_len(nlevels(training$folds[[1]]))], y)
    )
  }
  new_learned(rule, scored, parts$signal, set, ranking, calibration, classes)
}

# The learners' rules, spread from the set's best genes to those that the model reads.
sum_rules <- function(learners, candidates, set, read, runner) {
  place <- match(set$cells$genes[set$genes], read)
  sum <- list(signal = numeric(length(read)))
  for (l in seq_along(learners)) {
    used <- lapply(candidates[[l]], `[`, candidates[[l]]$coefficient > 0)
    part <- if (length(used$size) > 0) learners[[l]]$rule(set, used, runner)
    sum$signal[place] <- sum$signal[place] + (part$signal %||% 0)
    if (!is.null(part$tables)) {
      sum$tables <- replace(part$tables, "genes", list(match(part$tables$genes, read)))
    }
    for (name in intersect(c("slope", "level"), names(part))) {
      sum[[name]] <- matrix(0, length(read), nlevels(set$y))
      sum[[name]][place, ] <- part[[name]]
    }
  }
  sum
}
