# Training cohorts or batches are put on one scale and one profile before anything else is fitted.

describe_batches <- function(counts) {
  holdings <- apply(counts, 1, paste, colnames(counts), collapse = ", ")
  listed(paste0(rownames(counts), ": ", holdings), 10)
}

# Classes can be compared only along a chain of batches that hold two of them.
batch_is_class <- function(y, batch) !is.null(batch) && length(unique(join_groups(y, batch))) > 1

check_batches <- function(y, batch) {
  counts <- table(batch = batch, class = y)
  if (batch_is_class(y, batch)) {
    abort(
      "{.arg batch} cannot be told from the class: some classes share no batch with the others.",
      "The batches hold {describe_batches(counts)}."
    )
  }
  if (suppressWarnings(stats::chisq.test(counts))$p.value < thresholds$batch_level) {
    warn(
      "{.arg batch} partly follows the class, so only the differences within batches count.",
      "The batches hold {describe_batches(counts)}.",
      class = "confounded_batch"
    )
  }
}

# A list of trainings: the batches that are raw, and those that are not, each with a normaliser.
normalise_batches <- function(dataset, batch, settings, runner) {
  raw <- vapply(split(seq_along(batch), batch), FUN.VALUE = NA, function(rows) {
    source <- keep_samples(dataset$source, rows)
    suppressMessages(choose_scale(source, settings$transform, runner))$stage$log
  })
  # A small batch may not show that it holds counts.
  whole <- any(raw) & vapply(split(seq_along(batch), batch), FUN.VALUE = NA, function(rows) {
    is_whole(survey_some_genes(keep_samples(dataset$source, rows), runner))
  })
  without_logs <- if (settings$transform == "ct") "ct" else "none"
  lapply(split(seq_along(batch), (raw | whole)[batch]), function(rows) {
    part <- subset_dataset(dataset, rows)
    transform <- if ((raw | whole)[batch[rows[1]]]) "log2" else without_logs
    scale <- choose_scale(part$source, transform, runner)
    c(add_offsets(new_training(part, scale, runner), settings), list(rows = rows))
  })
}

# The classes' effects from the differences within batches. Only effects that stand out over all
# genes count: any others would carry each label into the rest of its batch.
within_batch_effects <- function(moments) {
  counts <- lapply(moments, `[[`, "count")
  sums <- Reduce(`+`, lapply(moments, function(own) own$count * (own$mean - own$level)))
  information <- Reduce(`+`, lapply(moments, function(own) {
    diag(own$sizes) - tcrossprod(own$sizes) / sum(own$sizes)
  }))
  seen <-
    Reduce(`+`, lapply(counts, \(count) rowSums(count * (1 - count / pmax(rowSums(count), 1)))))
  effect <- sums %*% solve(information + 1) / pmax(seen / sum(diag(information)), 1e-9)
  df <- Reduce(`+`, lapply(moments, `[[`, "df"))
  variance <- Reduce(`+`, lapply(moments, \(own) own$df * own$variance)) / df
  ratio <- rowSums(effect * sums) / variance / (ncol(sums) - 1)
  chance <- stats::p.adjust(stats::pf(ratio, ncol(sums) - 1, pmax(df, 1), lower.tail = FALSE), "BH")
  effect * pmax(1 - 2 * chance, 0, na.rm = TRUE)
}

batch_moments <- function(training, rows) {
  training$source <- keep_samples(training$source, rows)
  training$offsets <- training$offsets[rows]
  y <- training$y[rows]
  robust <- fit_genes(training, y, default_beta)
  # A few samples cannot tell which of their cells are far.
  bounds <- compute_outlier_bounds(robust, 10 * c(robust$pooled) / length(y))
  moments <- compute_class_moments(training, y, bounds)
  moments$mean[moments$count == 0] <- 0
  level <- rowSums(moments$count * moments$mean) / rowSums(moments$count)
  sd <- sqrt(moments$variance * moments$df / stats::qchisq(0.5, moments$df))
  c(moments, list(
    level = replace(level, is.na(level), 0), sizes = tabulate(y, nlevels(y)), training = training,
    floor = c(robust$floor), sd = stats::median(sd[sd > 0], na.rm = TRUE)
  ))
}

# The training data with every batch moved to the mean profile, held in memory.
merge_batches <- function(dataset, settings, runner) {
  batch <- factor(dataset$samples$batch)
  check_batches(dataset$samples$label, batch)
  check_limit(n_cells(dataset$source), "memory_cells", "cells in batches")
  parts <- normalise_batches(dataset, batch, settings, runner)
  members <- split(seq_along(batch), batch)
  moments <- lapply(members, function(rows) {
    part <- Find(function(part) rows[1] %in% part$rows, parts)
    batch_moments(part, match(rows, part$rows))
  })
  # A small batch's scale is mostly chance, so it is taken towards that of the others.
  sds <- log(vapply(moments, `[[`, 1, "sd"))
  trust <- likeness(n_genes(dataset$source)) * ramp(lengths(members), c(2, 10))
  gain <- exp(trust * (stats::median(sds, na.rm = TRUE) - sds))
  gain[is.na(gain)] <- 1
  moments <- Map(moments, gain, f = function(own, by) {
    scaled <- list(by * own$mean, by * own$level, by^2 * own$variance, by * own$floor)
    replace(own, c("mean", "level", "variance", "floor"), scaled)
  })
  effect <- within_batch_effects(moments)
  profiles <- do.call(cbind, lapply(moments, function(own) {
    own$level - rowSums(own$count * effect) / rowSums(own$count)
  }))
  cohorts <- profiles - rowMeans(profiles, na.rm = TRUE)
  cohorts[is.na(cohorts)] <- 0
  cells <- matrix(0, nrow(cohorts), length(batch))
  for (b in seq_along(members)) {
    own <- moments[[b]]$training
    scaled <- gain[b] * normalised_cells(own$source, own$normaliser, own$offsets, TRUE)
    cells[, members[[b]]] <- scaled - cohorts[, b]
  }
  training <- new_training(dataset, list(stage = new_normaliser()), runner)
  training$source <- new_source(cells, FALSE, names = list(NULL, sample_labels(dataset$source)))
  training[c("batch_variance", "batch")] <- list(rowMeans(cohorts^2), batch)
  training$tie_floor <- do.call(pmax, unname(lapply(moments, `[[`, "floor")))
  if (length(parts) > 1 || !parts[[1]]$normaliser$log && !parts[[1]]$normaliser$negate) {
    return(training)
  }
  # New samples come raw, as these did.
  training$raw_scale <- parts[[1]]$normaliser[scale_fields]
  training$normaliser <- replace(parts[[1]]$normaliser, c("log", "negate"), FALSE)
  training$offsets <- if (!is.null(parts[[1]]$offsets)) numeric(length(batch))
  training
}

# New samples keep their batch effects, whose `variance` must not make them outliers.
allow_batch_variance <- function(cell_model, variance) {
  z_variance <- variance * cell_model$range[, "precision"]^2
  misfit <- stats::weighted.mean(z_variance, cell_model$misfit_weight, na.rm = TRUE)
  cell_model$baseline$misfit <- log(exp(cell_model$baseline$misfit) + misfit)
  widen_outlier_bounds(cell_model, variance)
}
