# What the held-out scores say.
# - `bias`: added to each class's score.
# - `candidates`: their held-out loss and share of the rule.
# - `accuracy`, `balanced_accuracy`, and the `gain` in nats over guessing by the class sizes.
# - `suspects`: as from suspect_labels(), of which `dropped` kept less than half of their weight.
# - The genes' `scores`, without `bias` or prior, `label` and its `weight` in the rule, for each
#   training sample. A model from format 1 has none of these.
new_calibration <- function(bias, candidates, accuracy, balanced_accuracy, gain, suspects, dropped,
                            scores = NULL, label = NULL, weight = NULL) {
  own_arguments()
}

# The share of labels taken to be random, which bounds what one wrong label can cost.
label_noise <- 0.05

row_max <- function(values) cpp_row_max(values)

# Several times as fast as rep(each).
down_rows <- function(values, rows) rep.int(values, rep.int(rows, length(values)))

row_log_sum_exp <- function(logs) {
  top <- row_max(logs)
  top + log(rowSums(exp(logs - top)))
}

softmax <- function(scores) {
  odds <- exp(scores - row_max(scores))
  odds / rowSums(odds)
}

add_prior <- function(scores, prior) scores + down_rows(log(prior), nrow(scores))

class_shares <- function(y) proportions(tabulate(y, nlevels(y)))

# The normal prior of a log slope, in units of the scores' spread: what studies usually show. It
# keeps the probabilities from a few samples away from both 0.5 and 1, and fades as samples grow.
slope_prior <- function(y) c(mean = log(nlevels(y) - 1) / 2, precision = 0.5 + 450 / length(y)^2)

# The slope and loss of each block of held-out scores; see src/core/classify/calibration.h.
# The least smoothing keeps classes that never overlap from giving absurd odds.
calibrate <- function(scores, y, runner, noise = label_noise, smoothing = 0.05 / length(y)) {
  noise <- rep_len(noise, ncol(scores) / nlevels(y))
  prior <- slope_prior(y)
  cpp_calibrate(scores, y, log(class_shares(y)), noise, smoothing, prior[1], prior[2], runner)
}

# Weighs blocks of held-out scores by their loss. Returns each block's `loss`, `share` and
# `coefficient`, and their weighted sum as `scores`. A sample's own label plays no part in the
# weights of its scores, or the best of many blocks would look good on noise.
average_scores <- function(scores, y, runner, ..., prior = 1) {
  fit <- calibrate(scores, y, runner, ...)
  share <- softmax(add_prior(t(-fit$loss / 2), prior))[1, ]
  share <- proportions(share * (share > 0.002))
  own <- softmax(add_prior(-fit$own_loss / 2, prior)) * fit$own_slope
  sum <- 0
  for (block in which(colSums(own) > 1e-12 * sum(own))) {
    sum <- sum + own[, block] * scores[, (block - 1) * nlevels(y) + seq_len(nlevels(y))]
  }
  list(loss = fit$loss, share = share, coefficient = share * fit$slope, scores = sum)
}

# Averages each learner's candidates, and then the mixes of the learners. The first is the
# classifier's own, and always keeps a share; on a tie the simpler second one is preferred.
average_candidates <- function(candidates, scores, y, runner) {
  # Smoothed targets reward a steady margin, which tells apart candidates that make no error.
  averages <- Map(scores, candidates, f = function(own, rules) {
    average_scores(own, y, runner, smoothing = 0.1, prior = rules$prior)
  })
  own <- if (length(candidates) == 1) 1 else c(1, 0.75, 0.5, 0.25)
  mixes <- rbind(own, 1 - own)[seq_along(candidates), , drop = FALSE]
  mixed <- vapply(averages, function(average) c(average$scores), numeric(length(y) * nlevels(y)))
  whole <- average_scores(matrix(mixed %*% mixes, length(y)), y, runner, prior = 1 / own^2)
  gain <- gain_over_guessing(sum(whole$share * whole$loss), y, runner)
  trust <- trust_in_gain(gain, length(y))
  mix <- trust * as.vector(mixes %*% whole$coefficient)
  candidates <- Map(candidates, averages, mix, f = function(own, average, part) {
    share <- average$share * part / sum(mix)
    c(own, list(loss = average$loss, share = share, coefficient = average$coefficient * part))
  })
  list(candidates = candidates, scores = trust * whole$scores, gain = gain)
}

# A small class's centre is noisier, so its new samples score lower than the rule expects.
# This is a ridge estimate of each class's shortfall, from the labels that are believable.
class_bias <- function(scores, y) {
  ridge <- 2
  truth <- 1 * (col(scores) == as.integer(y))
  odds <- softmax(scores)
  own <- rowSums(odds * truth)
  squares <- odds^2
  bias <- numeric(nlevels(y))
  for (step in 1:12) {
    # A probability is its odds times its class's `prior`, times its sample's `factor`.
    prior <- class_shares(y) * exp(bias)
    factor <- 1 / c(odds %*% prior)
    given <- own * prior[y] * factor
    belief <- given / (given + label_noise)
    gradient <- c(belief %*% truth) - c((belief * factor) %*% odds) * prior - ridge * bias
    variance <- c(factor %*% odds) * prior - c(factor^2 %*% squares) * prior^2
    bias <- bias + gradient / (variance + ridge) / 2
  }
  # Folds of one sample a class say more about that sample than about its class.
  bias * ramp(length(y) / nlevels(y), c(3, 10))
}

gain_over_guessing <- function(loss, y, runner) {
  calibrate(matrix(0, length(y), nlevels(y)), y, runner)$loss - loss
}

# The fields of a calibration that say how well held-out scores agree with the labels.
judge_scores <- function(scores, y, samples, weight) {
  prob <- softmax(add_prior(scores, class_shares(y)))
  called <- factor(levels(y)[max.col(prob, "first")], levels(y))
  suspects <- find_suspects(scores, y)
  list(
    accuracy = mean(called == y),
    balanced_accuracy = mean(tapply(called == y, y, mean)),
    suspects = list2DF(list(
      sample = samples[suspects], given = y[suspects], predicted = called[suspects],
      probability = (1 - unseen_share(y)[suspects]) * prob[cbind(suspects, called[suspects])]
    )),
    dropped = sum(weight[suspects] < 0.5)
  )
}

fit_calibration <- function(tuning, learners, training, drop_suspects) {
  y <- training$y
  tables <- Map(learners, tuning$candidates, f = function(learner, own) {
    own$loss <- own$loss / length(y)
    columns <- own[c("size", "decorrelate", "dense", "loss", "share")]
    c(list(family = rep(learner$name, length(own$size))), columns)
  })
  weight <- if (drop_suspects) label_weights(tuning$scores, training) else rep(1, length(y))
  do.call(new_calibration, c(
    judge_scores(tuning$scores, y, sample_labels(training$source), weight),
    list(
      bias = class_bias(tuning$scores, y), candidates = list2DF(join_blocks(tables)),
      gain = tuning$gain, scores = tuning$scores, label = y, weight = weight
    )
  ))
}

# The best of many candidates gains a little even on noise.
chance_gain <- function(samples) min(4, samples / 5)

# A gain that noise could give too, in nats over guessing, supports only a part of the slope.
trust_in_gain <- function(gain, samples) 1 - 0.7 / (1 + (max(gain, 0) / chance_gain(samples))^3)

is_at_chance <- function(fit) {
  inner <- fit$calibration
  isTRUE(inner$gain < chance_gain(sum(fit$counts)) && inner$balanced_accuracy < 1)
}

class_bias_of <- function(fit) fit$calibration$bias %||% numeric(length(fit$levels))

# With this few samples in a class, an accuracy of 75% is within two standard errors of a guess.
few_samples <- 8

warn_of_chance <- function(fit) {
  least <- min(fit$counts)
  warn(
    "In its inner cross-validation the model did no better than chance.",
    if (least < few_samples) {
      "There are too few samples to tell whether it works: class
      {listed(fit$levels[which.min(fit$counts)])} has {least}. Test it on more."
    } else {
      "The features may carry no information about these labels."
    },
    class = "chance"
  )
}
