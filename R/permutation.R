# For each sample, the one whose label it takes. Groups of one class trade places within their
# batch; other groups are shuffled within themselves.
shuffled_rows <- function(y, groups, batch) {
  shuffle <- function(rows) rows[sample.int(length(rows))]
  rows <- seq_along(y)
  batch <- batch %||% integer(length(y))
  first <- match(groups, groups)
  mixed <- groups %in% groups[y != y[first]]
  leaders <- which(!mixed & rows == first)
  donor <- rows
  if (length(leaders) > 0) donor[leaders] <- stats::ave(leaders, batch[leaders], FUN = shuffle)
  donor <- donor[first]
  if (any(mixed)) {
    donor[mixed] <- stats::ave(rows[mixed], paste(first, batch)[mixed], FUN = shuffle)
  }
  donor
}

# A label takes its fold along, so that the folds stay as balanced as they were.
permuted_accuracy <- function(stream, job, folds, by_batch) {
  samples <- job$dataset$samples
  tasks <- with_stream(stream, {
    donor <- shuffled_rows(samples$label, samples$group, samples$batch)
    job$dataset$samples$label <- samples$label[donor]
    fold_tasks(job$dataset, if (by_batch) folds else folds[donor, , drop = FALSE])
  })
  calls <- lapply(tasks, function(task) suppressWarnings(held_out_fold(task, job))$calls)
  calls <- join_blocks(calls, rbind)
  truth <- job$dataset$samples$label[calls$test]
  mean(tapply((calls$called == truth) %in% TRUE, truth, mean))
}

add_p_value <- function(cv, job, folds, permutations, bpparam) {
  streams <- sample.int(.Machine$integer.max, permutations)
  names(streams) <- paste("permutation", seq_along(streams))
  cv$permuted <- unlist(run_tasks(
    as.list(streams), permuted_accuracy, bpparam,
    job = job, folds = folds, by_batch = !is.null(cv$batches)
  ))
  as_good <- cv$permuted >= mean(cv$metrics$balanced_accuracy) - 1e-9
  cv$p_value <- (1 + sum(as_good)) / (1 + permutations)
  cv
}
