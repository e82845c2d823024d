# How well outliers() finds planted faults and unseen classes, and what a repair keeps.
# Usage: Rscript bench/quality.R [repair] [faults] [unseen] FOLDER
# FOLDER holds log-scale studies as .rds files, each a list of `x` and `y`.
source("bench/common.R")

studies <- function() {
  files <- list.files(utils::tail(commandArgs(), 1), "\\.rds$", full.names = TRUE)
  stats::setNames(lapply(files, readRDS), tools::file_path_sans_ext(basename(files)))
}

# Each takes a study and the row to spoil.
planters <- list(
  none = function(x, i) x[i, ],
  damaged = function(x, i) contaminate(x, share = 0.1)[i, ],
  foreign = function(x, i) x[i, ] + stats::rnorm(ncol(x), sd = 1.5 * apply(x, 2, stats::sd)),
  duplicate = function(x, i) x[i + 1, ] + stats::rnorm(ncol(x), sd = 0.1 * apply(x, 2, stats::sd)),
  missing = function(x, i) replace(x[i, ], sample(ncol(x), ncol(x) / 2), NA),
  unlogged = function(x, i) 2^x[i, ],
  log10 = function(x, i) x[i, ] * log10(2),
  shallow = function(x, i) c(stats::rmultinom(1, sum(x[i, ]) / 300, x[i, ]))
)

as_counts <- function(x) {
  means <- 2e6 * proportions(2^x, 1) * 2^stats::runif(nrow(x), -1, 1)
  array(stats::rpois(length(means), means), dim(x), dimnames(x))
}

# The peers get logged counts, and each gene's median in place of a missing cell.
peer_flags <- function(x, counts) {
  if (counts) x <- log2(1e6 * proportions(x, 1) + 1)
  x[is.na(x)] <- apply(x, 2, stats::median, na.rm = TRUE)[col(x)[is.na(x)]]
  likeness <- colMeans(stats::cor(t(x)))
  hubert <- rrcov::PcaHubert(x, k = 5)
  list(ROBPCA = !hubert@flag, correlation = c(scale(likeness)) < -2)
}

fault_run <- function(study, kind) {
  x <- if (kind == "shallow") as_counts(study$x) else study$x
  test <- which(stratified_folds(study$y, 3) == 1)
  spoilt <- sample(utils::head(seq_along(test), -1), 1)
  clean <- x
  x[test[spoilt], ] <- planters[[kind]](x[test, ], spoilt)
  touched <- test[spoilt + c(0, kind == "duplicate")]
  flags <- c(peer_flags(x, kind == "shallow"), list(
    `no labels` = outliers(x)$samples$flagged,
    `in training` = outliers(beta_nbc(x, study$y), x)$samples$flagged,
    `held out` = replace(
      rep(NA, nrow(x)), test,
      outliers(beta_nbc(clean[-test, ], study$y[-test]), x[test, ])$samples$flagged
    )
  ))
  sapply(flags, function(own) {
    c(found = own[[touched[1]]], others = mean(own[-touched], na.rm = TRUE))
  })
}

faults <- function() {
  need_packages("rrcov")
  all <- studies()
  runs <- lapply(stats::setNames(nm = names(planters)[-1]), function(kind) {
    simplify2array(lapply(rep(all, 2), function(study) silently(fault_run(study, kind))))
  })
  share <- function(what) t(sapply(runs, function(own) 100 * rowMeans(own[what, , ])))
  show_table("Planted faults that are found, in per cent", share("found"))
  show_table("Untouched samples that are flagged, in per cent", share("others"), 2)
}

unseen <- function() {
  rows <- lapply(Filter(function(study) nlevels(study$y) > 2, studies()), function(study) {
    runs <- sapply(rep(levels(study$y), 10), function(class) {
      train <- study$y != class & stratified_folds(study$y, 4) > 1
      fit <- silently(beta_nbc(study$x[train, ], study$y[train]))
      flagged <- outliers(fit, study$x[!train, ])$samples$flagged
      new <- study$y[!train] == class
      unseen <- study$x[study$y == class, ]
      warning <- tryCatch(predict(fit, unseen), sturdybayes_atypical = identity)
      c(
        `Unseen class` = mean(flagged[new]), `Known classes` = mean(flagged[!new]),
        `predict() warns` = inherits(warning, "warning")
      )
    })
    100 * rowMeans(runs)
  })
  show_table("Samples flagged with a class left out, in per cent", do.call(rbind, rows), 2)
}

repair <- function() {
  need_packages("limma")
  study <- package_data("ALL", "ALL")
  x <- t(Biobase::exprs(study))
  lineage <- substr(study$BT, 1, 1)
  repaired <- repair_outliers(beta_nbc(x, lineage), x)
  markers <- function(x, fusion) {
    design <- cbind(1, study$mol.biol == fusion)[lineage == "B", ]
    fit <- limma::eBayes(limma::lmFit(t(x[lineage == "B", ]), design))
    stats::p.adjust(fit$p.value[, 2], "BH") < 0.05
  }
  kept <- sapply(c("E2A/PBX1", "ALL1/AF4"), function(fusion) {
    before <- markers(x, fusion)
    c(Markers = sum(before), `Kept, %` = 100 * mean(markers(repaired, fusion)[before]))
  })
  show_table("limma's markers among ALL's B-cell arrays, after a repair", t(kept))
  spikes <- sapply(c(`0.2%` = 0.002, `1%` = 0.01, `10%` = 0.1), function(share) {
    damaged <- contaminate(x, share)
    hit <- attr(damaged, "contaminated")
    left <- function(train) {
      mean(abs(silently(repair_outliers(beta_nbc(train, lineage), damaged)) - x)[hit])
    }
    c(Before = mean(abs(damaged - x)[hit]), `Clean model` = left(x), `Own model` = left(damaged))
  })
  show_table("Mean error of spiked cells, in log2 units", t(spikes))
}

run_parts(list(repair = repair, faults = faults, unseen = unseen))
