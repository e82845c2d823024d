# Fits the stages in their order. `learn(training, settings)` fits the rule: see new_learned().
fit_sturdy_nb <- function(dataset, settings, threads, class, learn) {
  runner <- new_runner(threads)
  fit <- if (n_genes(dataset$source) > 0) {
    fit_gene_stages(dataset, settings, runner, class, learn)
  } else {
    model_without_genes(dataset, settings, class)
  }
  if (!is.null(dataset$source$covariates)) fit <- add_covariates(fit, dataset, runner)
  if (is_at_chance(fit)) warn_of_chance(fit)
  fit
}

fit_gene_stages <- function(dataset, settings, runner, class, learn) {
  # Reading cells into memory renumbers them, so what refers to the user's data is taken first.
  dataset$feature_map <- fit_feature_map(dataset, NULL, NULL, NULL)
  if (!in_memory(dataset$source)) dataset$source$sample_names <- sample_labels(dataset$source)
  short <- if (may_shortlist(dataset, settings, runner)) {
    shortlist_genes(dataset, c(settings, shape = class == "orkde_nb"), runner)
  }
  if (!is.null(short)) {
    dataset <- short$dataset
    dataset$source <- source_view(dataset$source, runner)
    settings <- short$settings
  }
  dataset$source <- load_if_small(dataset$source, runner)
  plain <- if (length(unique(dataset$samples$batch)) > 1) {
    merge_batches(dataset, settings, runner)
  } else {
    new_training(dataset, choose_scale(dataset$source, settings$transform, runner), runner)
  }
  if (settings$tune) plain <- add_keys(plain)
  aligned <- add_offsets(plain, settings)
  fit_stages <- function(training, settings, learn_rule = learn) {
    fit_after_offsets(training, settings, class, learn_rule)
  }
  gap <- if (is.null(settings$references)) offset_confounding(aligned) else 0
  if (gap > 0) {
    fit_despite_confounding(gap, aligned, plain, settings, fit_stages)
  } else {
    fit_stages(aligned, settings)
  }
}

# The training data. Each stage adds itself, and what later stages need of its fit.
new_training <- function(dataset, scale, runner) {
  list(
    dataset = dataset, source = dataset$source, y = dataset$samples$label, runner = runner,
    groups = dataset$samples$group, normaliser = scale$stage, scale_reason = scale$reason
  )
}

# Keys put the samples in an order that follows from their content alone.
add_keys <- function(training) {
  training$key <- training$key %||% content_keys(training$source, training$runner)
  training
}

# The training data as far as the cell model, as a fit at the defaults takes them without labels.
label_free_training <- function(dataset, runner) {
  scale <- suppressMessages(choose_scale(dataset$source, "auto", runner))
  training <- add_keys(new_training(dataset, scale, runner))
  add_cell_model(add_offsets(training, list(normalize = "auto")), NULL)
}

fit_after_offsets <- function(training, settings, class, learn) {
  if (settings$panel && is.null(settings$references) && !is.null(training$offsets)) {
    training <- add_panel_references(training, settings)
    settings$references <- setdiff(reference_genes(training$normaliser), settings$genes)
  }
  training <- add_cell_model(training, if (!settings$tune) training$y, settings$cell_beta)
  checked <- training
  if (settings$tune) {
    training <- add_keys(training)
    training$replicates <- settings$replicates %||% find_replicates(training)
    groups <- join_groups(training$replicates, training$groups)
    training$folds <- settings$folds %||%
      inner_folds(training$y, training$key, groups, training$batch)
    checked <- add_imputer(training)
  }
  checked$cell_model$baseline <- checked$cell_model$baseline %||%
    own_baseline(training, which(training$cell_model$misfit_weight > 0))
  # A panel must give the same result without the other genes, so they only check its samples.
  learned <- learn(if (settings$panel) training else checked, settings)
  assemble_model(checked, learned, settings, class)
}

# What fitting a rule gives.
# - `rule`: see rule.R. Its genes are positions among those that the model reads.
# - `scored`: the features that it scores, and `signal`: the part that each gene read plays.
# - `set`, `ranking`, `calibration`: from learn_averaged_rule(), or NULL.
# - `classes`: their `signatures`, and the training samples' held-out `shortfalls`; or NULL.
new_learned <- function(rule, scored, signal, set = NULL, ranking = NULL, calibration = NULL,
                        classes = NULL) {
  own_arguments()
}

# A panel reads its own genes and its references.
genes_to_read <- function(training, settings, scored) {
  if (!settings$panel) {
    return(seq_len(n_genes(training$source)))
  }
  sort(union(scored, reference_genes(training$normaliser)))
}

assemble_model <- function(training, learned, settings, class) {
  genes <- seq_len(n_genes(training$source))
  read <- genes_to_read(training, settings, learned$scored)
  set <- learned$set
  estimates <- training$robust
  profiles <- NULL
  if (settings$tune) {
    trusted <- replace(set$y, learned$calibration$weight < 0.5, NA)
    estimates <- fit_genes(training, trusted)
    moments <- compute_class_moments(training, trusted, compute_outlier_bounds(estimates))
    profiles <- fit_profiles(moments, training$cell_model$range)
    training$cell_model$subgroups <- find_subgroups(training, set$cells$far)
    training$cell_model$markers <- join_blocks(list(
      move_markers(set$markers, set$cells$genes, genes),
      class_markers(training$cell_model$range, estimates, setdiff(genes, set$cells$genes))
    ))
  }
  training$cell_model["alignment"] <- list(fit_training_alignment(training))
  whole <- stages <- training[c("normaliser", "cell_model")]
  if (settings$panel) {
    training$cell_model$misfit_weight <- misfit_weights(training$cell_model$range, learned$scored)
    stages <- narrow_stages(training, read, align = TRUE)
    stages$cell_model$baseline <- own_baseline(training, learned$scored)
    stages$cell_model["alignment"] <- list(fit_panel_alignment(training, stages, read))
  }
  feature_map <- fit_feature_map(training$dataset, read, learned$scored, settings$references)
  shift_scorer <- if (!is.null(stages$cell_model$alignment)) {
    fit_shift_scorer(profiles, moments$count, feature_map, learned$calibration, training$runner)
  }
  if (settings$tune) {
    stages$cell_model$signatures <- learned$classes$signatures
    shortfall <- shortfall_baseline(learned$classes$shortfalls)
    stages$cell_model$baseline[names(shortfall)] <- shortfall
  }
  if (!is.null(training$batch_variance)) {
    stages$cell_model <- allow_batch_variance(stages$cell_model, training$batch_variance[read])
    whole$cell_model <- allow_batch_variance(whole$cell_model, training$batch_variance)
  }
  stages$normaliser[names(training$raw_scale)] <- training$raw_scale
  whole$normaliser[names(training$raw_scale)] <- training$raw_scale
  stages$cell_model$signal <- learned$signal / max(sum(learned$signal), .Machine$double.xmin)
  new_sturdy_nb(
    class, settings$method, levels(training$y), tabulate(training$y), settings$prior,
    prior_given = settings$prior_given, features = settings$names,
    beta = learned$rule$beta %||% training$beta,
    kernel = settings$kernel[c("loss", "name", "joint")],
    estimates = list(mean = estimates$centre, sd = estimates$scale),
    outlying_share = if (is.null(set)) far_share(estimates) else outlying_share(set),
    feature_map = feature_map,
    normaliser = stages$normaliser, cell_model = stages$cell_model, rule = learned$rule,
    calibration = learned$calibration, ranking = learned$ranking,
    whole_array = if (settings$panel) whole,
    plan = explain_decisions(training, learned, settings), profiles = profiles,
    shift_scorer = shift_scorer, batch_count = if (!is.null(training$batch)) nlevels(training$batch)
  )
}
