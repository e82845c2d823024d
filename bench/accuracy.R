# Cross-validated error of the defaults and their rivals, on clean and damaged public data.
# Usage: Rscript bench/accuracy.R [ours] [rivals] [robust] [report]
# The first three parts score methods into bench/accuracy.csv; "report" prints tables and draws the
# figure.
source("bench/common.R")
source("bench/accuracy-data.R")
source("bench/accuracy-rivals.R")

store <- "bench/accuracy.csv"

wrong_labels <- function(y, share) {
  for (i in sample.int(length(y), round(share * length(y)))) {
    if (sum(y == y[i]) > 4) y[i] <- setdiff(levels(y), y[i])[sample.int(nlevels(y) - 1, 1)]
  }
  y
}

# Each takes a split and each gene's SD, and returns the damaged split.
damage_to <- function(parts, ...) {
  function(split, spread) {
    split[parts] <- lapply(split[parts], contaminate, spread = spread, ...)
    split
  }
}
scenarios <- list(
  Clean = function(split, spread) split,
  `Test spikes` = damage_to("test"),
  `All spikes` = damage_to(c("train", "test"), direction = "both"),
  `Bad arrays` = damage_to(c("train", "test"), share = 0.3, samples = 0.25),
  `Mild spikes` = damage_to(c("train", "test"), size = c(2, 5)),
  `Wrong labels` = function(split, spread) replace(split, "y", list(wrong_labels(split$y, 0.15)))
)

# The folds on which a method fails are counted, and left out of its error. A sample to which a
# fitted model gives no call is an error.
cross_validated <- function(method, data, scenario) {
  set.seed(1)
  fold <- stratified_folds(data$y)
  spread <- apply(data$x, 2, stats::sd)
  prob <- matrix(NA_real_, length(fold), nlevels(data$y), dimnames = list(NULL, levels(data$y)))
  failed <- Filter(x = unique(fold), function(k) {
    set.seed(100 + k)
    test <- fold == k
    split <- scenarios[[scenario]](
      list(train = data$x[!test, ], y = data$y[!test], test = data$x[test, ]),
      spread
    )
    call <- function() silently(method(split$train[, ], split$y, split$test[, ]))
    inherits(try(prob[test, ] <<- call()[, levels(data$y)], silent = TRUE), "try-error")
  })
  fitted <- !fold %in% failed
  scores <- data.frame(error_rate = NA, brier = NA, no_call = 0)
  if (any(fitted)) scores <- class_metrics(data$y[fitted], prob = prob[fitted, ])[names(scores)]
  cbind(round(scores, 4), failed_folds = length(failed))
}

score <- function(methods, sets) {
  jobs <- expand.grid(
    scenario = names(scenarios), set = names(sets), method = names(methods),
    stringsAsFactors = FALSE
  )
  scores <- parallel::mcMap(cross_validated, methods[jobs$method], sets[jobs$set], jobs$scenario)
  kept <- if (file.exists(store)) utils::read.csv(store)
  all <- rbind(kept[!kept$method %in% jobs$method, ], cbind(jobs, do.call(rbind, unname(scores))))
  utils::write.csv(all[order(all$method, all$set), ], store, row.names = FALSE)
}

error_table <- function(scores) {
  by_method <- function(column, summary) tapply(scores[[column]], scores$method, summary)
  errors <- 100 * tapply(scores$error_rate, scores[c("method", "scenario")], mean)
  table <- cbind(
    errors, Mean = rowMeans(errors), Brier = 100 * by_method("brier", mean),
    `Failed fits` = by_method("failed_folds", sum), `No call` = by_method("no_call", sum)
  )
  round(table[order(table[, "Mean"]), ], 1)
}

# Each task's best rival is chosen with hindsight.
task_table <- function(scores) {
  errors <- 100 * tapply(scores$error_rate, scores[c("set", "method")], mean)
  others <- errors[, names(rivals)]
  data.frame(
    Task = rownames(errors), round(errors[, names(ours)], 1),
    `Best rival` = round(apply(others, 1, min), 1),
    Which = names(rivals)[max.col(-others, "first")], check.names = FALSE
  )
}

draw_figure <- function(scores) {
  means <- stats::aggregate(error_rate ~ method + scenario, scores, mean)
  means$method <- stats::reorder(means$method, -means$error_rate)
  plot <- ggplot2::ggplot(
    means,
    ggplot2::aes(100 * .data$error_rate, .data$method, fill = .data$method %in% names(ours))
  ) +
    ggplot2::geom_col(show.legend = FALSE) +
    ggplot2::geom_text(
      ggplot2::aes(label = sprintf("%.0f", 100 * .data$error_rate)),
      hjust = -0.2,
      size = 2.8
    ) +
    ggplot2::facet_wrap("scenario", nrow = 1) +
    ggplot2::scale_fill_manual(values = c("grey70", "#0072B2")) +
    ggplot2::scale_x_continuous(expand = ggplot2::expansion(c(0, 0.2))) +
    ggplot2::labs(
      x = sprintf(
        "Cross-validated error in per cent, mean of %d tasks",
        length(unique(scores$set))
      ),
      y = NULL
    ) +
    ggplot2::theme_bw(10) +
    ggplot2::theme(panel.grid = ggplot2::element_blank())
  ggplot2::ggsave("man/figures/accuracy.png", plot, width = 9, height = 2.8, dpi = 110)
}

report <- function() {
  scores <- utils::read.csv(store)
  scores$scenario <- factor(scores$scenario, names(scenarios))
  main <- scores[!scores$method %in% names(robust_rivals), ]
  show_table("By scenario", error_table(main))
  show_table("By task", task_table(main))
  two_class <- unique(scores$set[scores$method %in% names(robust_rivals)])
  show_table(
    paste("Robust rivals:", toString(two_class)),
    error_table(scores[scores$set %in% two_class, ])
  )
  draw_figure(main)
}

with_defaults <- function(fitter) {
  function(x, y, newdata) predict(fitter(x, y), newdata, type = "prob")
}
ours <- list(beta_nbc = with_defaults(beta_nbc), orkde_nb = with_defaults(orkde_nb))

run_parts(list(
  ours = function() score(ours, accuracy_sets()),
  rivals = function() {
    need_packages("glmnet", "pamr", "sda", "ranger", "naivebayes")
    score(rivals, accuracy_sets())
  },
  robust = function() {
    need_packages("rrcovHD", "enetLTS", "cellWise")
    score(robust_rivals, accuracy_sets()[c("BCR/ABL", "Colon", "Golub", "Prostate")])
  },
  report = report
))
