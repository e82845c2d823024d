# Scores the samples of a `source` that has one gene for each training feature. Gives:
# - `scores`, in total or for each scored gene and covariate within each class;
# - any `refusal` of a call;
# - the `diagnostics` of the genes that are read, and of those that `judged` the sample;
# - each sample's `blend_weight`: the part of its scores that is the shift-robust scorer's.
score_source <- function(fit, source, runner, by_gene = FALSE) {
  count <- n_samples(source)
  result <- if (has_genes(fit)) {
    score_genes(fit, source, runner, by_gene)
  } else {
    list(
      scores = matrix(0, count, if (by_gene) 0 else length(fit$levels)),
      refusal = rep(NA_character_, count), blend_weight = numeric(count)
    )
  }
  with_covariates(result, fit, source, by_gene)
}

score_genes <- function(fit, source, runner, by_gene) {
  if (!is.null(fit$shift_scorer)) {
    fit <- raise_blend_weight(fit, compute_absence_weight(fit, source))
  }
  # Only the linear rule's memory does not grow with its block.
  bounded <- !inherits(fit$rule, "sturdy_linear")
  score <- function(view, index) rule_scores(fit$rule, fit, view, by_gene, runner)
  read <- keep_genes(source, fit$feature_map$read)
  result <- join_blocks(map_blocks(read, "samples", runner, score, bounded), rbind)
  judge <- judging_stages(fit, source)
  result$judged <- if (identical(judge$cell_model, fit$cell_model)) {
    result$diagnostics
  } else {
    clean_cells(source, NULL, judge, integer(), runner)$diagnostics
  }
  blend_weight <- result$diagnostics$blend_weight * !is.null(fit$shift_scorer)
  refusal <- refusal_reasons(fit, result$diagnostics, blend_weight)
  c(result, list(refusal = refusal, blend_weight = blend_weight))
}

# The `genes` and stages that judge samples. A panel's own genes say little about where a sample
# comes from, so the rest help when they are given.
judging_stages <- function(fit, source) {
  whole <- fit$whole_array
  if (!is.null(whole) && mean(!is.na(source$genes[whole$cell_model$misfit_weight > 0])) > 0.9) {
    return(c(whole, list(genes = seq_along(fit$features))))
  }
  c(fit[c("normaliser", "cell_model")], list(genes = fit$feature_map$read))
}

# NA for a sample that gets a call. The published forms answer as the papers do, however far it is.
refusal_reasons <- function(fit, diagnostics, blend_weight) {
  refusal <- rep(NA_character_, length(diagnostics$present))
  if (fit$method == "adaptive") {
    refusal[diagnostics$signal_left == 0 & any(fit$cell_model$signal > 0)] <- "empty"
    refusal[is_other_scale(diagnostics)] <- "scale"
    refusal[blend_weight == 1] <- NA
    refusal[is_reversed(fit, diagnostics) & !isTRUE(fit$is_direction_known)] <- "reversed"
  }
  replace(refusal, diagnostics$present == 0 | is_blank_array(fit, diagnostics), "empty")
}

# In a narrow table, a row of one value is a sample like any other.
is_blank_array <- function(fit, diagnostics) {
  diagnostics$variance_ratio %in% 0 & likeness(length(fit$features)) > 0
}

assess_source <- function(source, fit, threads) {
  result <- score_source(fit, source, new_runner(threads, "Classifying"))
  count <- n_samples(source)
  flags <- if (has_genes(fit)) {
    flag_samples(fit, source, result)[c("reason", "chance")]
  } else {
    list(reason = rep(NA_character_, count), chance = rep(1, count))
  }
  scores <- result$scores + down_rows(class_bias_of(fit), count)
  c(result[c("refusal", "blend_weight")], flags, list(scores = scores))
}

score_in_parts <- function(fit, source, threads, bpparam) {
  if (is.null(bpparam) || n_samples(source) < 2) {
    return(assess_source(source, fit, threads))
  }
  count <- min(worker_count(bpparam), n_samples(source))
  rows <- split(seq_len(n_samples(source)), sort(rep_len(seq_len(count), n_samples(source))))
  parts <- lapply(rows, function(index) portable_source(keep_samples(source, index)))
  names(parts) <- paste("block", seq_along(parts))
  join_blocks(run_tasks(parts, assess_source, bpparam, fit = fit, threads = threads %||% 1L), rbind)
}
