# The experiments of the beta-NBC paper. It does not give the size of its outliers: here an
# outlying sample has a fifth of its features raised by 10 to 20, in training and in test.
outlying_splits <- function(share, ...) {
  design <- list(...)
  draw <- function() {
    data <- do.call(simulate_expression, design)
    list(x = contaminate(data$x, 0.2, c(10, 20), samples = share, spread = 1), y = data$y)
  }
  function(...) list(train = draw(), test = draw())
}

shares <- c(`0%` = 0, `5%` = 0.05, `10%` = 0.1, `15%` = 0.15, `20%` = 0.2, `25%` = 0.25)
table_measures <- c("accuracy", "sensitivity", "specificity", "ppv", "npv", "mcc")

simulation1 <- function() {
  methods <- c(beta_rivals, beta_forms)
  paper <- rbind(
    NBC = c(0.55, 0.54, 0.62, 0.88, 0.20, 0.12),
    SVM = c(0.84, 0.78, 0.94, 0.96, 0.71, 0.70),
    KNN = c(0.86, 0.79, 0.97, 0.98, 0.73, 0.74),
    AdaBoost = c(0.82, 0.90, 0.76, 0.73, 0.91, 0.65),
    `Ours, published` = c(0.97, 0.95, 0.94, 0.94, 0.94, 0.94)
  )
  ours <- compare(methods, outlying_splits(0.25, c(40, 42), 10, 2), table_measures, 50)
  show_table("Table 2: simulation 1 at t = 2 with 25% outliers", beside(ours, paper))
  cases <- list(
    c(1, 0),
    c(1, 0.1),
    c(1, 0.25),
    c(2, 0),
    c(2, 0.1),
    c(2, 0.25),
    c(4, 0.25),
    c(9, 0.25)
  )
  errors <- sapply(cases, function(case) {
    compare(methods, outlying_splits(case[2], c(40, 42), 10, case[1]), "error_rate", 20)[, 1]
  })
  colnames(errors) <- sapply(cases, function(case) sprintf("t = %d, %d%%", case[1], 100 * case[2]))
  show_table("Figure 1: error in per cent, by shift and share of outliers", round(100 * errors, 1))
}

simulation2 <- function() {
  methods <- c(beta_rivals["NBC"], beta_forms)
  errors <- sapply(c(Clean = 0, `30% of test genes` = 0.3), function(share) {
    draw <- function(...) {
      test <- simulate_expression(c(30, 30), 60, 5, design = "blocks")
      test$x <- contaminate(
        test$x,
        0.2,
        c(20, 200),
        samples = share,
        direction = "both",
        spread = 1
      )
      list(train = simulate_expression(c(30, 30), 60, 5, design = "blocks"), test = test)
    }
    100 * compare(methods, draw, "error_rate", 50)[, 1]
  })
  show_table(
    "Figures 3 and 4: simulation 2, error in per cent",
    beside(errors, rbind(NBC = c(NA, 34), `Ours, published` = c(NA, 5)))
  )
}

simulation3 <- function() {
  mcd <- function(values) {
    do.call(rbind, stats::setNames(rep(list(values), 4), c("MCD", "MCD-A", "MCD-B", "MCD-C")))
  }
  designs <- list(
    list(
      table = 3,
      n = c(40, 35),
      features = 10,
      shift = 0.6,
      paper = rbind(
        Classical = c(88, 92, 89, 85, 92, 81),
        MVE = c(84, 79, 80, 81, 75, 72),
        FSA = c(86, 85, 85, 84, 81, 83),
        mcd(c(88, 90, 90, 89, 87, 86)),
        OGK = c(85, 84, 86, 88, 78, 87),
        `Ours, published` = c(91, 95, 93, 92, 95, 92)
      )
    ),
    list(
      table = 4,
      n = c(30, 30, 30),
      features = 5,
      shift = 0.9,
      paper = rbind(
        Classical = c(89, 84, 77, 76, 67, 72),
        MVE = c(84, 82, 82, 82, 80, 82),
        FSA = c(88, 86, 85, 83, 79, 81),
        mcd(c(89, 87, 86, 85, 79, 81)),
        OGK = c(86, 85, 84, 85, 82, 85),
        `Ours, published` = c(90, 88, 87, 86, 84, 82)
      )
    )
  )
  for (design in designs) {
    runs <- lapply(shares, function(share) {
      compare(
        c(lda_rivals(), beta_forms),
        outlying_splits(share, design$n, design$features, design$shift),
        c("auc", "partial_auc"),
        50
      )
    })
    cells <- cbind(
      beside(sapply(runs, function(run) run[, 1]), design$paper / 100),
      `pAUC, 25%` = sprintf("%.2f", runs[[6]][, 2])
    )
    show_table(
      sprintf(
        "Table %d: simulation 3, AUC for %d classes by share of outliers",
        design$table,
        length(design$n)
      ),
      cells
    )
  }
}

head_neck <- function() {
  folder <- Filter(dir.exists, commandArgs(trailingOnly = TRUE))
  if (length(folder) == 0) {
    return(message(
      "Head and neck: give a folder with GSE6631_expression.csv.gz and GSE6631_samples.csv."
    ))
  }
  need_packages("nortest")
  x <- log2(silently(read_expression(file.path(folder[1], "GSE6631_expression.csv.gz"))) + 1)
  samples <- utils::read.csv(file.path(folder[1], "GSE6631_samples.csv"))
  samples <- samples[match(rownames(x), samples$sample), ]
  y <- factor(samples$class)
  # The paper chose its 594 genes with the bridge package. These are the best by Welch's t.
  best_genes <- function(x, y, count) {
    order(-abs(apply(x, 2, function(gene) stats::t.test(gene ~ y)$statistic)))[seq_len(count)]
  }
  genes <- t(x[, best_genes(x, y, 594)])
  classify_genes(genes)
  rejected <- sapply(split(seq_along(y), y), function(arrays) {
    mean(apply(genes[, arrays], 1, function(gene) nortest::ad.test(gene)$p.value) < 0.01)
  })
  show_table(
    "Per cent of the 594 genes that are not normal at the 1% level (the paper: 5)",
    rbind(`Anderson-Darling` = 100 * rejected),
    2
  )

  patient <- match(samples$patient, sample(unique(samples$patient)))
  splits <- lapply(1:11, fold_splits(x, y, patient %% 11 + 1))
  on_best <- function(k) {
    best <- best_genes(splits[[k]]$train$x, splits[[k]]$train$y, 20)
    lapply(splits[[k]], function(part) list(x = part$x[, best], y = part$y))
  }
  show_table(
    "Its arrays, each patient's two in one fold, on 20 genes chosen in the fold",
    rbind(
      compare(c(beta_rivals, beta_forms), on_best, table_measures[1:3], 11),
      compare(
        list(`Ours, adaptive, all genes` = from_us(beta_nbc)),
        function(k) splits[[k]],
        table_measures[1:3],
        11
      )
    ),
    2
  )
}

# Genes are the samples here, and their two clusters the classes.
classify_genes <- function(genes) {
  genes <- genes - rowMeans(genes)
  cluster <- factor(stats::cutree(stats::hclust(stats::dist(genes), "ward.D2"), 2))
  halves <- function(...) fold_splits(genes, cluster, stratified_folds(cluster, 2))(1)
  paper <- rbind(
    NBC = c(0.46, 0.46, 0.44, 0.62, 0.30, -0.08),
    SVM = c(0.74, 0.79, 0.61, 0.59, 0.79, 0.48),
    KNN = c(0.73, 0.84, 0.67, 0.56, 0.90, 0.47),
    AdaBoost = c(0.73, 0.79, 0.68, 0.62, 0.84, 0.86),
    `Ours, published` = c(0.76, 0.83, 0.77, 0.86, 0.87, 0.90)
  )
  show_table(
    "Table 5: head and neck genes, 297 to train and 297 to test",
    beside(compare(c(beta_rivals, beta_forms), halves, table_measures, 10), paper)
  )
}
