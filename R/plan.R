# The plan holds the reason for each automatic decision of a fit, by the decision's name in
# describe_choices(). The thresholds that decisions rest on are all here.
thresholds <- list(
  # Numbers of features between which a table comes to be taken for expression data: for logs and
  # size factors; and for offsets, shared variances and shrinkage.
  raw_width = c(20, 50),
  like_width = c(50, 150),
  # No log-scale expression value reaches `large`, and many raw ones do. No assay of expression is
  # as precise as `steady`, a coefficient of variation. Each must hold for `few` of the features.
  large = 32,
  steady = 0.025,
  few = 0.03,
  # Raw values span at least this ratio, and at most this share of them is negative.
  span = 4,
  negative = 0.05,
  # Intensities less their background may have more, if they sum to under this share of the rest.
  background = 0.2,
  # A feature is signed if this share of its cells is negative, and under this share of all are.
  signed = 0.1,
  # Data with under this share of non-zero cells get no imputer, and a shortlist sooner.
  non_zero = 0.25,
  # A gene this many times quieter than the typical one is in other units.
  unlike_units = 10,
  # Offsets follow the class if an F test at `level` finds that they differ by `size` typical SDs.
  confounding = c(level = 0.001, size = 0.3),
  # Classes separate well with at most this share of the error of guessing.
  separation = 0.5,
  # The shares of far cells between which beta rises from 0.2 to 0.4.
  damage = c(0.1, 0.14),
  # A detection limit shows as features' missing cells fall with their level. These are the ends
  # for the z score of that fall, and for the share of the dimmer half's cells that it explains.
  limit_evidence = c(3, 4.5),
  limit_share = c(0.4, 0.7),
  # Replicates' squared distances are under this share of that to any other sample.
  replicates = 0.5,
  # Batches follow the class if a chi-square test says so at this level.
  batch_level = 0.01,
  # A sample is flagged if it lacks this share of the cells that others have, or has this many times
  # fewer reads. Two are duplicates if they differ by this share of what the noise would give.
  missing = 0.3,
  shallow = 10,
  duplicate = 0.15,
  # A label is suspect if its probability is under this share of an even one.
  suspect = 0.4,
  # The probabilities of being wrong between which a label loses its weight, among many genes.
  wrong_label = c(0.07, 0.32)
)

# From 0 at the first end to 1 at the second, so that data on either side of a value are alike.
ramp <- function(x, ends) pmin(pmax((x - ends[1]) / (ends[2] - ends[1]), 0), 1)

# A decision that the user made, or that did not arise, has no reason.
explain_decisions <- function(training, learned, settings) {
  width <- if (training$normaliser$log) thresholds$raw_width else thresholds$like_width
  replicates <- sum(table(training$replicates) > 1)
  unimputed <- !is.null(training$basis) && is.null(training$cell_model$imputer)
  reasons <- c(
    Scale = training$scale_reason,
    Offsets = if (identical(settings$normalize, "auto")) {
      paste0(
        sprintf("Removal rises from none at %d features to all at %d.", width[1], width[2]),
        if (length(settings$references) > 0) " The references are the steadiest genes."
      )
    },
    Beta = if (!is.null(training$damage)) {
      shares <- c(percent(thresholds$damage), percent(training$damage, 1))
      text <- "It rises from 0.2 to 0.4 as %s to %s of the cells are far; here %s are."
      sprintf(text, shares[1], shares[2], shares[3])
    }
  )
  c(character(), reasons, if (settings$tune) {
    c(
      Features = sprintf(
        "Rules were averaged by their loss in %d x %d-fold cross-validation%s.",
        length(training$folds), nlevels(training$folds[[1]]),
        if (replicates > 0) sprintf(", with %d sets of replicates kept whole", replicates) else ""
      ),
      Cells = sprintf(
        "Far cells count where one class has more than chance would give: in %s genes.%s",
        big(length(unique(learned$set$markers$gene))),
        if (unimputed) " None is imputed, as most cells are zero." else ""
      ),
      Missing = explain_missing(training, settings$names),
      Batches = "Their effects were estimated within classes.",
      Labels = if (settings$drop_suspects) "Each was weighed by its held-out probability."
    )
  })
}
