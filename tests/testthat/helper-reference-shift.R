# The shift-robust scorer, written from the equations in vignette("methods").

reference_marker_weights <- function(means, counts, variance, shift_variance) {
  total <- 0
  for (pair in asplit(combn(ncol(means), 2), 2)) {
    difference <- abs(means[, pair[1]] - means[, pair[2]])
    standard_error <- sqrt(variance * rowSums(1 / counts[, pair]))
    effect <- difference / sqrt(variance + shift_variance)
    weight <- pmax(1 - 1.5 * standard_error / difference, 0) * effect^1.5
    total <- total + weight / sqrt(sum(weight * effect^2))
  }
  total / (variance + shift_variance)
}

# `values` are one sample's, for the scorer's features.
reference_shift_scores <- function(scorer, values, beta = 0.2) {
  is_present <- !is.na(values)
  values <- values[is_present]
  centroids <- scorer$centroids[is_present, ]
  variance <- scorer$variance[is_present]
  profile <- rowMeans(centroids)
  total_variance <- variance + rowMeans((centroids - profile)^2)
  weight <- rep(1, length(values))
  for (iteration in 1:4) {
    moments <- cov.wt(cbind(values, profile), weight, method = "ML")
    expected_variance <- moments$cov[2, 2] + weighted.mean(total_variance, weight)
    slope <- sqrt(expected_variance / moments$cov[1, 1])
    mapped <- moments$center[2] + slope * (values - moments$center[1])
    excess <- max(weighted.mean((mapped - profile)^2 - total_variance, weight), 0)
    distance <- pmax(apply(centroids, 1, min) - mapped, mapped - apply(centroids, 1, max), 0)
    weight <- exp(-beta / 2 * distance^2 / (variance + scorer$shift_variance + excess))
  }
  weight <- weight * scorer$weight[is_present]
  scorer$slope * unname(cov.wt(cbind(values, centroids), weight, cor = TRUE)$cor[1, -1])
}
