# Rivals as function(x, y, newdata), giving probabilities with a named column for each class.

named_by <- function(prob, y) {
  prob <- as.matrix(prob)
  if (ncol(prob) == 1) {
    prob <- cbind(1 - prob, prob)
  }
  `colnames<-`(prob, levels(y))
}

elastic_net <- function(x, y, newdata) {
  family <- if (nlevels(y) == 2) "binomial" else "multinomial"
  fit <- glmnet::cv.glmnet(
    x,
    y,
    family = family,
    alpha = 0.5,
    nlambda = 30,
    foldid = stratified_folds(y)
  )
  named_by(matrix(predict(fit, newdata, s = "lambda.min", type = "response"), nrow(newdata)), y)
}

nearest_centroids <- function(x, y, newdata) {
  train <- list(x = t(x), y = y)
  fit <- pamr::pamr.train(train, n.threshold = 15)
  cv <- pamr::pamr.cv(fit, train, nfold = 5)
  pamr::pamr.predict(
    fit,
    t(newdata),
    rev(cv$threshold)[which.min(rev(cv$error))],
    type = "posterior"
  )
}

shrinkage_lda <- function(x, y, newdata) predict(sda::sda(x, y), newdata)$posterior

forest <- function(x, y, newdata) {
  predict(
    ranger::ranger(x = x, y = y, probability = TRUE, min.node.size = 1, num.threads = 1),
    newdata,
    num.threads = 1
  )$predictions
}

# What a careful user might do by hand: a cell over 4 MADs from its gene's median becomes the
# median.
behind_filter <- function(method) {
  function(x, y, newdata) {
    centre <- apply(x, 2, stats::median)
    spread <- apply(x, 2, stats::mad)
    spread <- pmax(spread, stats::quantile(spread[spread > 0], 0.1))
    filter <- function(cells) t(ifelse(abs(t(cells) - centre) > 4 * spread, centre, t(cells)))
    method(filter(x), y, filter(newdata))
  }
}

# Genes are ranked by a rank statistic, so that the screen is robust too.
on_best_genes <- function(method, count) {
  function(x, y, newdata) {
    ranks <- apply(x, 2, rank)
    best <- order(-colSums(rowsum(ranks, y)^2 / tabulate(y)))[seq_len(count)]
    method(x[, best], y, newdata[, best])
  }
}

rivals <- list(
  glmnet = elastic_net,
  pamr = nearest_centroids,
  sda = shrinkage_lda,
  ranger = forest,
  `naive Bayes` = on_best_genes(
    function(x, y, newdata) {
      predict(naivebayes::gaussian_naive_bayes(x, y), newdata, type = "prob")
    },
    100
  ),
  `filter + glmnet` = behind_filter(elastic_net),
  `filter + sda` = behind_filter(shrinkage_lda)
)

# These are far too slow on 2,000 genes, so they get the best 100.
robust_rivals <- lapply(
  count = 100,
  FUN = on_best_genes,
  list(
    `rrcovHD RSimca` = function(x, y, newdata) {
      calls <- rrcov::predict(rrcovHD::RSimca(x, y, k = 3), newdata)@classification
      named_by(diag(nlevels(y))[calls, ], y)
    },
    enetLTS = function(x, y, newdata) {
      fit <- enetLTS::enetLTS(
        x,
        as.integer(y) - 1,
        "binomial",
        alphas = c(0.3, 0.8),
        lambdas = c(0.02, 0.06, 0.15),
        nsamp = c(50, 5),
        repl = 1,
        crit.plot = FALSE
      )
      named_by(stats::plogis(cbind(1, newdata) %*% stats::coef(fit)), y)
    },
    `cellWise + sda` = function(x, y, newdata) {
      cells <- cellWise::DDC(x, list(fastDDC = FALSE, silent = TRUE))
      used <- cells$colInAnalysis
      shrinkage_lda(
        cells$Ximp,
        y[cells$rowInAnalysis],
        cellWise::DDCpredict(newdata, cells)$Ximp[, seq_along(used)]
      )
    }
  )
)
