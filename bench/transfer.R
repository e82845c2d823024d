# Trains on one or several cohorts and calls another, beside the usual remedies.
# Usage: Rscript bench/transfer.R FOLDER
# The folder has an .rds file for each task: list(x, y, cohort), with samples in rows, and values as
# each cohort stores them. The raw scores go to bench/transfer.csv.
source("bench/common.R")

# A method is function(x, y, cohort). It returns a function that gives a batch's probabilities.
ours <- function(fitter) {
  function(x, y, cohort) {
    fit <- fitter(x, y, batch = cohort, threads = 1)
    function(new) {
      model <- if (nrow(new) > 1) adapt_model(fit, new, threads = 1) else fit
      predict(model, new, type = "prob", threads = 1)
    }
  }
}

# The peers get raw values scaled and logged, and missing ones filled in.
for_peers <- function(x, fill) {
  raw <- apply(x, 1, max, na.rm = TRUE) > 50
  upper <- apply(replace(x, x <= 0, NA), 1, stats::quantile, 0.75, na.rm = TRUE)
  x[raw, ] <- log2(1 + 300 * pmax(x[raw, , drop = FALSE], 0) / upper[raw])
  fill <- fill %||% replace(colMeans(x, na.rm = TRUE), colSums(!is.na(x)) == 0, 0)
  structure(ifelse(is.na(x), fill[col(x)], x), fill = fill)
}

`%||%` <- rlang::`%||%`

single_r <- function(x, y, cohort) {
  x <- for_peers(x, NULL)
  by_gene <- function(cells) `rownames<-`(t(cells), seq_len(ncol(cells)))
  trained <- SingleR::trainSingleR(by_gene(x), y)
  # Its calls do not depend on the batch, so each sample is called once.
  known <- new.env()
  function(new) {
    fresh <- !rownames(new) %in% names(known)
    if (any(fresh)) {
      cells <- by_gene(for_peers(new[fresh, , drop = FALSE], attr(x, "fill")))
      labels <- SingleR::classifySingleR(cells, trained, prune = FALSE)$labels
      list2env(as.list(stats::setNames(labels, rownames(new)[fresh])), known)
    }
    diag(nlevels(y))[match(unlist(mget(rownames(new), known)), levels(y)), , drop = FALSE]
  }
}

# A lone sample has no z-scores of its own, so it takes those of the training data.
z_scores_glmnet <- function(x, y, cohort) {
  x <- for_peers(x, NULL)
  z <- function(cells, by = cells) scale(cells, colMeans(by), apply(by, 2, stats::sd) + 1e-6)
  scaled <- x
  for (rows in split(seq_along(y), cohort)) scaled[rows, ] <- z(x[rows, ])
  folds <- stratified_folds(y)
  net <-
    glmnet::cv.glmnet(scaled, y, family = "multinomial", alpha = 0.5, foldid = folds, nlambda = 30)
  lone <- attributes(z(x))[c("scaled:center", "scaled:scale")]
  function(new) {
    new <- for_peers(new, attr(x, "fill"))
    new <- if (nrow(new) > 1) z(new) else scale(new, lone[[1]], lone[[2]])
    matrix(predict(net, new, s = "lambda.min", type = "response"), nrow(new))
  }
}

# The batches in which a cohort's samples arrive.
arrivals <- function(y) {
  some <- function(rows, count) rows[sample.int(length(rows), min(count, length(rows)))]
  classes <- unname(split(seq_along(y), y))
  mixed <- some(seq_along(y), 200)
  list(
    Single = as.list(unlist(lapply(classes, some, ceiling(60 / nlevels(y))))),
    Tens = split(mixed, (seq_along(mixed) - 1) %/% 10),
    Whole = list(seq_along(y)),
    Skewed = lapply(classes, \(own) c(own, some(seq_along(y)[-own], ceiling(length(own) / 9)))),
    `One class` = classes
  )
}

# In per cent, with every class counting equally. A sample without a call is wrong.
measure <- function(prob, y) {
  called <- max.col(prob, "first")
  prob[is.na(called), ] <- 1 / nlevels(y)
  wrong <- is.na(called) | called != as.integer(y)
  by_sample <- cbind(
    error = wrong, brier = rowSums((prob - diag(nlevels(y))[y, ])^2),
    sure = wrong & apply(prob, 1, max) >= 0.9
  )
  round(100 * colMeans(rowsum(by_sample, y) / tabulate(y)), 2)
}

score_pair <- function(task, train, test, methods) {
  own <- task$cohort %in% train
  x <- task$x[task$cohort == test, ]
  y <- task$y[task$cohort == test]
  set.seed(1)
  batches <- arrivals(y)
  do.call(rbind, Map(names(methods), methods, f = function(name, method) {
    call <- silently(method(task$x[own, ], task$y[own], droplevels(task$cohort[own])))
    scores <- vapply(batches, FUN.VALUE = numeric(3), function(rows) {
      prob <- silently(lapply(rows, function(batch) call(x[batch, , drop = FALSE])))
      measure(do.call(rbind, prob), y[unlist(rows)])
    })
    data.frame(method = name, arrival = names(batches), several = length(train) > 1, t(scores))
  }))
}

score_task <- function(file, methods) {
  task <- readRDS(file)
  rownames(task$x) <- paste0("s", seq_along(task$y))
  cohorts <- levels(task$cohort)
  scores <- do.call(rbind, lapply(cohorts, function(test) {
    others <- setdiff(cohorts, test)
    trains <- unique(c(as.list(others), list(others)))
    do.call(rbind, lapply(trains, score_pair, task = task, test = test, methods = methods))
  }))
  means <-
    stats::aggregate(. ~ method + arrival + several, scores, \(values) round(mean(values), 2))
  cbind(task = tools::file_path_sans_ext(basename(file)), means)
}

folder <- commandArgs(trailingOnly = TRUE)
if (length(folder) != 1 || !dir.exists(folder)) stop("Give a folder of tasks.", call. = FALSE)
methods <- c(
  list(`beta_nbc()` = ours(beta_nbc), `orkde_nb()` = ours(orkde_nb)),
  if (has_package("SingleR")) list(SingleR = single_r),
  if (has_package("glmnet")) list(`z-scores + glmnet` = z_scores_glmnet)
)
files <- list.files(folder, "\\.rds$", full.names = TRUE)
scores <- do.call(rbind, parallel::mclapply(files, score_task, methods, mc.preschedule = FALSE))
utils::write.csv(scores, "bench/transfer.csv", row.names = FALSE)

by_method <- function(rows, what) tapply(rows[[what]], rows$method, mean)
one <- scores[!scores$several, ]
table <- cbind(
  tapply(one$error, list(one$method, factor(one$arrival, names(arrivals(gl(2, 5))))), mean),
  Mean = by_method(one, "error"), Brier = by_method(one, "brier"), Sure = by_method(one, "sure"),
  Several = by_method(scores[scores$several, ], "error")
)
show_table("Balanced error in another cohort", round(table[order(table[, "Mean"]), ], 1))
show_table("By task", round(tapply(one$error, one[c("task", "method")], mean), 1))
