# Classifiers as function(x, y, newdata), giving probabilities with a column for each class.

from_us <- function(fitter, ...) {
  function(x, y, newdata) predict(fitter(x, y, ...), newdata, type = "prob")
}

from_package <- function(package, method) {
  if (has_package(package)) {
    method
  } else {
    message("Leaving out a rival: install ", package, " for it.")
  }
}

available <- function(...) Filter(Negate(is.null), c(...))

as_votes <- function(calls, y) diag(nlevels(y))[match(calls, levels(y)), , drop = FALSE]

naive_bayes <- function(x, y, newdata) predict(e1071::naiveBayes(x, y), newdata, type = "raw")

radial_svm <- function(x, y, newdata) {
  prob <- attr(
    predict(e1071::svm(x, y, probability = TRUE), newdata, probability = TRUE),
    "probabilities"
  )
  prob[, levels(y), drop = FALSE]
}

beta_rivals <- available(
  NBC = from_package("e1071", naive_bayes),
  SVM = from_package("e1071", radial_svm),
  KNN = from_package("class", function(x, y, newdata) {
    as_votes(class::knn(x, newdata, y, k = 5), y)
  }),
  AdaBoost = from_package("ada", function(x, y, newdata) {
    predict(ada::ada(data.frame(x), y), data.frame(newdata), type = "probs")
  })
)

beta_forms <- list(
  `Ours, published` = from_us(beta_nbc, method = "published"),
  `Ours, adaptive` = from_us(beta_nbc)
)

robust_lda <- function(...) {
  from_package("rrcov", function(x, y, newdata) {
    scores <- rrcov::predict(rrcov::Linda(x, y, ...), newdata)@x
    proportions(exp(scores - apply(scores, 1, max)), 1)
  })
}

lda_rivals <- function() {
  available(
    Classical = from_package("e1071", naive_bayes),
    MVE = robust_lda(cov.control = rrcov::CovControlMve()),
    FSA = robust_lda(method = "fsa"),
    MCD = robust_lda(method = "mcd"),
    `MCD-A` = robust_lda(method = "mcdA"),
    `MCD-B` = robust_lda(method = "mcdB"),
    `MCD-C` = robust_lda(method = "mcdC"),
    OGK = robust_lda(method = "ogk")
  )
}

# The paper's settings.
boosted_trees <- function(x, y, newdata) {
  settings <- list(
    objective = "multi:softprob",
    num_class = nlevels(y),
    eta = 0.3,
    gamma = 2.5,
    max_depth = 6,
    min_child_weight = 3,
    max_delta_step = 0.5,
    nthread = 1
  )
  fit <- xgboost::xgb.train(
    settings,
    xgboost::xgb.DMatrix(x, label = as.integer(y) - 1, nthread = 1),
    nrounds = 50
  )
  prob <- predict(fit, newdata)
  if (is.matrix(prob)) prob else matrix(prob, nrow(newdata), byrow = TRUE)
}

orkde_methods <- function() {
  available(
    `KDE-NB` = from_us(orkde_nb, method = "published", loss = "none", bandwidth = "nrd0"),
    `RKDE-NB` = from_us(orkde_nb, method = "published", bandwidth = "nrd0"),
    `ORKDE-NB` = from_us(orkde_nb, method = "published"),
    `Ours, adaptive` = from_us(orkde_nb),
    SVM = from_package("e1071", radial_svm),
    DT = from_package("rpart", function(x, y, newdata) {
      predict(rpart::rpart(y ~ ., data.frame(x)), data.frame(newdata))
    }),
    RF = from_package("ranger", function(x, y, newdata) {
      predict(
        ranger::ranger(x = x, y = y, num.trees = 100, min.node.size = 1, probability = TRUE),
        newdata
      )$predictions
    }),
    XGBoost = from_package("xgboost", boosted_trees)
  )
}

# Mean measures, methods by measures, over `times` splits from `draw()`. A failed fit gives NA.
compare <- function(methods, draw, measures, times) {
  splits <- lapply(seq_len(times), draw)
  do.call(
    rbind,
    lapply(methods, function(method) {
      colMeans(do.call(
        rbind,
        lapply(splits, function(split) {
          prob <- tryCatch(
            silently(method(split$train$x[, ], split$train$y, split$test$x[, ])),
            error = function(e) NULL
          )
          if (is.null(prob)) {
            return(stats::setNames(rep(NA_real_, length(measures)), measures))
          }
          unlist(class_metrics(split$test$y, prob = unname(prob))[measures])
        })
      ))
    })
  )
}

fold_splits <- function(x, y, fold) {
  function(k) {
    list(
      train = list(x = x[fold != k, ], y = y[fold != k]),
      test = list(x = x[fold == k, ], y = y[fold == k])
    )
  }
}

# "ours (the paper's)" in each cell that the paper has.
beside <- function(ours, paper) {
  cells <- array(sprintf("%.2f", ours), dim(ours), dimnames(ours))
  rows <- intersect(rownames(paper), rownames(ours))
  cells[rows, ] <- ifelse(
    is.na(paper[rows, ]),
    cells[rows, ],
    sprintf("%s (%.2f)", cells[rows, ], paper[rows, ])
  )
  cells
}

save_figure <- function(name, plot, height = 3) {
  ggplot2::ggsave(file.path("docs/figures", name), plot, width = 8, height = height, dpi = 90)
}
