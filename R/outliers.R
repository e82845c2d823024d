#' Find and repair outlying cells and samples
#'
#' `outliers(x)` checks a study before there are labels or a model, and judges each sample as if it
#' had been held out. `outliers(fit, newdata)` checks samples against a model's training data. Its
#' flags are those behind the warning of [predict()][predict.sturdy_nb].
#'
#' @section Cells:
#' A cell is outlying when it loses weight: it is more than 3 robust SDs from its gene's range or,
#' for a tuned model, far from what the sample's other genes predict. That second bound adapts to
#' how much damage the sample shows. Far cells that mark a class are not outlying, nor are missing
#' ones.
#'
#' @section Subgroups:
#' Cells that are far together in the same three or more samples, beyond chance, are biology, such
#' as a fusion. They are reported, but are not outlying and are not repaired. A tuned model holds up
#' to 30 subgroups, found among up to 1,000 of its training samples, and a new sample belongs to one
#' by its own cells. Other models, and those from release 0.1.0, have none.
#'
#' @section Samples:
#' | Reason | The sample |
#' |---|---|
#' | mostly missing | Lacks 30% of the cells that a usual one has, or more with few features |
#' | too shallow | Has under a tenth of the usual reads, and is 3 SDs below them in log |
#' | blank | Has one value in every cell |
#' | another scale | Fits only when rescaled, or has over half of its cells far from every class |
#' | damaged cells | Has more cells outlying, or beyond 4.5 SDs, than the others' spread allows |
#' | unlike the rest | Has shifted genes, a `typicality` under 0.015, or too high a `shortfall` |
#' | a duplicate | Differs from another by under 15% of the noise. Both are flagged |
#'
#' The first reason that holds is given, and "a duplicate" beside it. Duplicates are sought only in
#' tables of more than 20 features, and up to 50 features must be all but exact.
#'
#' `typicality` is the chance that an ordinary sample fits at least this badly. Misfit is the mean
#' squared residual over the 2,000 most variable genes, leaving out cells far from every class, so
#' that spikes alone do not make a sample atypical. A model knows the training samples that taught
#' it to impute, and gives them the misfit that they had when left out. A panel judges by its own
#' genes only when the others are not given, which detects far less.
#'
#' `shortfall` is how much the sample lacks of the nearest class's markers in a tuned model: near 0
#' for a member, and near 1 for a sample of a class that the model never saw. It is too high above
#' 0.5, if few held-out members reach it. It finds little where classes form a continuum.
#'
#' @param fit A model from [beta_nbc()] or [orkde_nb()]. For `outliers()` and `repair_outliers()`,
#'   it may be the data instead, in any container that the fitters take.
#' @inheritParams predict.sturdy_nb
#' @param y,batch The samples' classes and batches, for the plots only: vectors or columns' names.
#' @param features_in Without a model, whether a table has features in its `"columns"` or `"rows"`.
#' @return `outliers()` gives a list of class `sturdy_outliers`:
#'   * `cells`, a logical samples by features matrix over all training features;
#'   * `samples`, a data frame of `sample`, `outlying_share`, `typicality`, `flagged`, `reason`,
#'     `duplicate_of` and `shortfall`, with any `class` and `batch`;
#'   * `subgroups`, a list with the `samples` and the `genes` of each;
#'   * `map`, the cleaned samples' first two principal components.
#'
#'   `repair_outliers()` gives the data in their own container and scale, with each outlying cell
#'   moved to its prediction, or without one to the gene's centre, as far as it lost its weight.
#'   Repaired counts are rounded. Labels play no part, and other cells are untouched. A
#'   `DGEList`'s `lib.size` follows its counts; compute its `norm.factors` again. Samples on another
#'   scale, shifted, blank or too shallow are left as they are, with a warning, or an error if all
#'   are.
#' @seealso [plot.sturdy_outliers()], [suspect_labels()]
#' @examples
#' set.seed(1)
#' leukaemia <- example_leukaemia()
#' outliers(rbind(leukaemia$x, copy = leukaemia$x[1, ], t_cell = leukaemia$t_cell[2, ]))
#'
#' fit <- beta_nbc(leukaemia$x[-(1:6), ], leukaemia$y[-(1:6)])
#' damaged <- contaminate(leukaemia$x[1:6, ], share = 0.3, samples = 1 / 3)
#' outliers(fit, damaged)
#' repaired <- repair_outliers(fit, damaged)
#' c(max(abs(damaged - leukaemia$x[1:6, ])), max(abs(repaired - leukaemia$x[1:6, ])))
#' @export
outliers <- function(fit, newdata, assay = NULL, threads = NULL, ids = NULL, y = NULL, batch = NULL,
                     features_in = c("columns", "rows")) {
  runner <- new_runner(threads, "Finding outliers")
  notes <- Filter(Negate(is.null), list(y = y, batch = batch))
  input <- checked_input(fit, newdata, assay, ids, notes, features_in, runner)
  source <- input$source
  found <- inspect_samples(input$fit, source, runner)
  names <- sample_labels(source)
  features <- input$fit$features
  cells <- array(FALSE, lengths(list(names, features)), list(source$sample_names, features))
  cells[cbind(found$moved$sample, found$moved$gene)[!found$moved$shared, , drop = FALSE]] <- TRUE
  partner <- find_duplicates(found, runner)
  reason <- found$flags$reason
  twice <- !is.na(partner)
  reason[twice] <- sub("^NA; ", "", paste0(reason[twice], "; a duplicate"))
  notes <- Map(notes, names(notes), f = function(value, arg) {
    as_labels(per_sample(resolve_column(value, arg, input$table)$values, source, arg))
  })
  if (!is.null(y) && inherits(fit, "sturdy_nb")) {
    # So that each class has the colour that it has in the model's plots.
    notes$y <- factor(notes$y, union(input$fit$levels, levels(notes$y)))
  }
  samples <- list2DF(c(
    list(
      sample = names, outlying_share = outlying_shares(found$judged),
      typicality = found$flags$typicality, flagged = !is.na(reason), reason = reason,
      duplicate_of = names[partner], shortfall = found$flags$shortfall
    ),
    stats::setNames(notes, sub("^y$", "class", names(notes)))
  ))
  subgroups <- report_subgroups(found$model$subgroups, found$judged$subgroups, names, features)
  structure(
    list(cells = cells, samples = samples, subgroups = subgroups, map = sample_map(found$cleaned)),
    class = "sturdy_outliers"
  )
}

#' @rdname outliers
#' @export
repair_outliers <- function(fit, newdata, assay = NULL, threads = NULL, ids = NULL,
                            features_in = c("columns", "rows")) {
  runner <- new_runner(threads, "Repairing")
  input <- checked_input(fit, newdata, assay, ids, list(), features_in, runner)
  source <- input$source
  if (isFALSE(source$one_to_one)) {
    abort(
      "For a repair, features must match one to one.",
      "Some are repeated in {.arg ids}, or in the feature names of {.arg newdata}."
    )
  }
  if (!is.null(input$fit$feature_map$shortlist)) {
    inform(
      "Only the model's {big(n_genes(source))} shortlisted features are repaired.",
      "To repair all, use {.code repair_outliers(x)}."
    )
  }
  found <- inspect_samples(input$fit, source, runner)
  spared <- spare_foreign(found, sample_labels(source))
  moved <- lapply(found$moved, `[`, !found$moved$shared & !spared[found$moved$sample])
  at <- cbind(source$samples[moved$sample], source$genes[moved$gene])
  at <- if (source$genes_in_columns) at else at[, 2:1, drop = FALSE]
  values <- if (input$fit$normaliser$counts) round(moved$replacement) else moved$replacement
  input$table$rebuild(replace_cells(source$data, at, values))
}

# The samples whose cells are not what the model's ranges describe.
spare_foreign <- function(found, samples) {
  spared <- found$flags$foreign
  lines <- c(
    "Cannot repair {listed(samples[spared])}: {toString(unique(found$flags$reason[spared]))}.",
    "For a cohort from elsewhere, use the model from {.fn adapt_model}, or repair it by itself
    with {.code repair_outliers(x)}."
  )
  if (any(spared) && all(spared)) abort(lines)
  if (any(spared)) warn(lines, class = "not_repaired")
  spared
}

#' One feature's cells as the model sees them
#'
#' @inheritParams contributions
#' @param feature The feature's name.
#' @param y Optional labels for the samples: a vector, or the name of a column.
#' @return A data frame with a row for each sample: `sample`, its `value` after the model's
#'   transform, offset and any rescaling, the `weight` that it keeps, from 0 to 1, and with `y`
#'   its `class`.
#' @examples
#' fit <- beta_nbc(Species ~ ., data = iris)
#' feature_cells(fit, transform(iris[1:3, ], Petal.Length = c(1.4, 8.5, 30)), "Petal.Length")
#' @export
feature_cells <- function(fit, newdata, feature, y = NULL, assay = NULL, threads = NULL,
                          ids = NULL) {
  fit <- check_has_genes(prepare_model(fit))
  input <- map_features(fit, newdata, assay, ids)
  source <- input$source
  if (!is_string(feature)) {
    abort("{.arg feature} must be the name of one feature.")
  }
  gene <- locate_genes(feature, fit$features, "feature")[1]
  # A panel's own features are aligned and weighted without the others, as in predict().
  is_read <- gene %in% fit$feature_map$read
  genes <- if (is_read) fit$feature_map$read else seq_along(fit$features)
  stages <- if (is_read) fit[c("normaliser", "cell_model")] else fit$whole_array
  stages$genes <- genes
  runner <- new_runner(threads)
  found <- moved_cells(stages, source, integer(), runner)
  value <- read_aligned_values(stages, keep_genes(source, genes), match(gene, genes), runner)[1, ]
  own <- lapply(found$moved, `[`, found$moved$gene == gene)
  cells <- list(
    sample = sample_labels(source),
    value = replace(value, !is.finite(value), NA),
    weight = replace(as.double(is.finite(value)), own$sample, own$weight)
  )
  if (!is.null(y)) {
    cells$class <- factor(new_labels(y, input, fit$levels), fit$levels)
  }
  list2DF(cells)
}

#' @export
print.sturdy_outliers <- function(x, ...) {
  flagged <- x$samples[x$samples$flagged, ]
  writeLines(sprintf(
    "%s of %s cells are outlying (%s). %d of %d samples are flagged.",
    big(sum(x$cells)), big(length(x$cells)), percent(mean(x$cells), 1), nrow(flagged),
    nrow(x$samples)
  ))
  if (nrow(flagged) > 0) {
    shown <- c("sample", "reason", "duplicate_of"[any(!is.na(flagged$duplicate_of))])
    shown <- flagged[c(shown, "outlying_share", "typicality")]
    print(utils::head(shown, 15), digits = 2, row.names = FALSE)
  }
  if (nrow(flagged) > 15) {
    writeLines("The rest are in `$samples`.")
  }
  if (length(x$subgroups) > 0) {
    writeLines(sprintf("Subgroups that share far cells: %d, in `$subgroups`.", length(x$subgroups)))
  }
  for (subgroup in utils::head(x$subgroups, 3)) {
    writeLines(sprintf("  %s: genes %s", listed(subgroup$samples, 2), listed(subgroup$genes, 2)))
  }
  invisible(x)
}
