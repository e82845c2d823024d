# What a model says of itself must hold for fresh samples.

noise <- function(n, features, damage = 0) {
  draw_case(
    n, features, function(x, y) if (damage > 0) contaminate(x, damage, spread = 1) + 8 else x + 8
  )
}

inner_accuracy <- function(fitter, data) quietly(fitter(data$x, data$y))$calibration$accuracy

test_both("damaged noise is at chance, with no confident call", {
  many <- over_seeds(12, function() inner_accuracy(fitter, noise(rep(6, 5), 1000, 0.2)))
  expect_lt(abs(many - 0.2), 0.06)
  two <- over_seeds(25, function() inner_accuracy(fitter, noise(c(10, 10), 1000, 0.2)))
  expect_lt(abs(two - 0.5), 0.06)
  confident <- over_seeds(15, function() {
    fit <- quietly(do.call(fitter, noise(c(10, 10), 1000, 0.2)))
    mean(probs(fit, noise(c(25, 25), 1000, 0.2)$x) > 0.95) * 2
  })
  expect_lt(confident, 0.02)
})

test_both("noise with three or four samples a class is at chance", {
  for (n in 3:4) {
    expect_lt(over_seeds(40, function() inner_accuracy(fitter, noise(c(n, n), 500))), 0.6)
  }
})

test_both("with permuted labels the inner accuracy is at chance, for any design", {
  designs <- expand.grid(n = c(3, 5, 12, 50), classes = c(2, 4, 10), damage = c(0, 0.2))
  for (d in seq_len(nrow(designs))) {
    design <- designs[d, ]
    samples <- design$n * design$classes
    seeds <- ceiling(200 / samples)
    accuracy <- over_seeds(seeds, function() {
      data <- draw_case(rep(design$n, design$classes), 200, markers(20, 2))
      x <- contaminate(data$x, design$damage, spread = 1)
      inner_accuracy(fitter, list(x = x, y = sample(data$y)))
    })
    chance <- 1 / design$classes
    # Held-out calls are not independent, which about doubles their variance.
    error <- sqrt(2 * chance * (1 - chance) / (samples * seeds))
    expect_lt(abs(accuracy - chance), 3 * error, label = toString(design))
  }
})

test_that("a sample's label does not touch the scores that candidates give it", {
  set.seed(1)
  data <- draw_case(c(6, 6, 6), 200, function(x, y) contaminate(markers(20, 8)(x, y), spread = 1))
  settings <- list(tune = TRUE, normalize = "auto", shrinkage = 1)
  kernel <- c(kernel_settings("adaptive", "hampel", "ccv", 1, colnames(data$x)), nodes = 64L)
  learners <- list(kernel_learner(kernel), linear_learner(NULL, 1))
  candidates <- lapply(learners, function(learner) learner$candidates(c(10L, 200L), 18))
  scores_of <- function(y) {
    dataset <- as_dataset(data$x, y, NULL, "columns", NULL, NULL)
    training <- new_training(dataset, list(stage = new_normaliser()), new_runner(1))
    training <- add_cell_model(add_offsets(training, settings), NULL)
    training$key <- training$replicates <- 1:18
    cells <- hold_cells(add_imputer(training), list(genes = 1:200, depth = 200L))
    sets <- training_sets(gl(3, 1, 18), cells, y, TRUE, training, settings)
    expect_gt(length(sets[[1]]$markers$gene), 0)
    do.call(cbind, held_out_scores(learners, candidates, sets, training$runner))
  }
  changed <- scores_of(replace(data$y, 7, "class1")) != scores_of(data$y)
  expect_equal(rowSums(changed) > 0, gl(3, 1, 18) != 1)
})

test_both("groups that are the classes give the error of cross_validate()", {
  set.seed(1)
  data <- noise(c(30, 30), 500)
  expect_error(fitter(data$x, data$y, groups = data$y), "Each class must be in several groups")
  expect_error(cross_validate(data$x, data$y, groups = data$y), "must be in several groups")
  two_each <- cross_validate(data$x, data$y, fitter, groups = gl(4, 15))
  expect_equal(two_each$metrics$no_call, 0)
})

test_both("replicates share a fold in cross_validate(), which names them", {
  for (jitter in c(0.2, 0.5)) {
    replicated <- function() {
      subjects <- noise(c(15, 15), 500)
      x <- subjects$x[rep(1:30, each = 3), ] + rnorm(45000, sd = jitter)
      list(x = `rownames<-`(x, paste0(rownames(x), letters[1:3])), y = rep(subjects$y, each = 3))
    }
    accuracy <- \() quietly(do.call(cross_validate, c(replicated(), fitter)))$metrics$accuracy
    expect_lt(over_seeds(4, accuracy), 0.62)
    expect_message(do.call(cross_validate, replicated()), "30 sets of replicates.*s1a, s1b, s1c")
  }
  data <- replicated()
  expect_no_message(cross_validate(data$x, data$y, groups = gl(30, 3)))
  expect_no_message(do.call(cross_validate, example_leukaemia()[c("x", "y")]))
})

test_both("leave-one-out on noise is at chance", {
  results <- vapply(1:8, FUN.VALUE = c(1, 1), function(seed) {
    set.seed(seed)
    data <- noise(c(10, 10), 200)
    metrics <- cross_validate(data$x, data$y, fitter, folds = 20)$metrics
    c(metrics$accuracy_lower < 0.5 && metrics$accuracy_upper > 0.5, metrics$auc)
  })
  expect_gt(mean(results[1, ]), 0.6)
  expect_lt(abs(mean(results[2, ]) - 0.5), 0.15)
})

test_that("balanced accuracy is the mean recall", {
  truth <- gl(10, 5)
  expect_equal(class_metrics(truth, rep("1", 50))$balanced_accuracy, 0.1)
  expect_equal(class_metrics(truth, rep("1", 50), positive = "1")$balanced_accuracy, 0.1)
})
