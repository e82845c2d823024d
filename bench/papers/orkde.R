# The experiments of the ORKDE paper.
laws <- c(Gaussian = "gaussian", T = "t", Cauchy = "cauchy", Laplace = "laplace")

scale_of <- function(law) {
  if (law == "gaussian") matrix(c(3, 1.2, 1.2, 3), 2) else matrix(c(2, 0.1, 0.1, 2), 2)
}

# Each runs 100 iterations of 50 agents on `fn` over the unit square.
searches <- function() {
  heuristic <- function(name) {
    from_package("metaheuristicOpt", function(fn) {
      getExportedValue("metaheuristicOpt", name)(
        fn,
        "MIN",
        2,
        numPopulation = 50,
        maxIter = 100,
        rangeVar = matrix(0:1, 2, 2)
      )
    })
  }
  available(
    PSO = from_package("pso", function(fn) {
      pso::psoptim(c(NA, NA), fn, lower = 0, upper = 1, control = list(s = 50, maxit = 100))
    }),
    WOA = heuristic("WOA"),
    GWO = heuristic("GWO"),
    DE = from_package("DEoptim", function(fn) {
      DEoptim::DEoptim(fn, c(0, 0), c(1, 1), DEoptim::DEoptim.control(NP = 50, itermax = 100))
    }),
    HHO = function(fn) hho(fn, c(0, 0), c(1, 1))
  )
}

# The bandwidths that a search tried, in order, with their CCV.
record_search <- function(search, x) {
  tried <- list()
  silently(search(function(unit) {
    bandwidth <- 0.01 + 3 * pmax(unit, 0)
    value <- ccv(x, bandwidth, threads = 1)
    tried[[length(tried) + 1]] <<- c(bandwidth, value)
    value
  }))
  stats::setNames(as.data.frame(do.call(rbind, tried)), c("h1", "h2", "ccv"))
}

optimisers <- function() {
  methods <- searches()
  runs <- lapply(laws, function(law) {
    x <- simulate_expression(500, 2, distribution = law, covariance = scale_of(law))$x
    lapply(methods, function(search) replicate(5, record_search(search, x), simplify = FALSE))
  })
  cells <- sapply(runs, function(by_method) {
    least <- min(sapply(unlist(by_method, FALSE), function(run) min(run$ccv)))
    sapply(by_method, function(own) {
      needed <- sapply(own, function(run) which(run$ccv < least + 1e-6 * abs(least))[1])
      sprintf("%.4f in %.0f", 1000 * mean(sapply(own, function(run) min(run$ccv))), mean(needed))
    })
  })
  show_table(
    "Table 1: least CCV x 1,000, and the evaluations needed to come within a millionth of it",
    cells
  )
  paths <- do.call(
    rbind,
    Map(
      function(own, method) {
        cbind(own[[1]], method, evaluation = seq_len(nrow(own[[1]])))[
          !duplicated(cummin(own[[1]]$ccv)),
        ]
      },
      runs$Gaussian,
      names(methods)
    )
  )
  panels <- rbind(
    data.frame(
      panel = "Path of the best: h2 against h1",
      method = paths$method,
      x = paths$h1,
      y = paths$h2
    ),
    data.frame(
      panel = "log10 of excess CCV against log10 of evaluations",
      method = paths$method,
      x = log10(paths$evaluation),
      y = log10(paths$ccv - min(paths$ccv) + 1e-14)
    )
  )
  save_figure(
    "searches.png",
    ggplot2::ggplot(panels, ggplot2::aes(.data$x, .data$y, colour = .data$method)) +
      ggplot2::geom_path() +
      ggplot2::facet_wrap("panel", scales = "free") +
      ggplot2::scale_colour_manual(values = unname(grDevices::palette.colors()[c(2, 3, 1, 4, 8)])) +
      ggplot2::labs(x = NULL, y = NULL, colour = NULL) +
      ggplot2::theme_bw()
  )
}

estimators <- list(
  KDE = function(x) orkde(x, "published", "none", "nrd0"),
  RKDE = function(x) orkde(x, "published", "huber", "nrd0"),
  ORKDE = function(x) orkde(x, "published", "huber"),
  `ORKDE, Hampel` = function(x) orkde(x, "published"),
  `Ours, adaptive` = orkde
)

# The density of simulate_expression()'s noise, from the squared distance in two dimensions.
true_density <- function(law, grid, covariance) {
  if (ncol(grid) == 1) {
    z <- grid[, 1] / sqrt(covariance)
    return(
      switch(
        law,
        gaussian = stats::dnorm(z),
        gamma = stats::dgamma(z, 5),
        t = stats::dt(z, 5),
        chisq = stats::dchisq(z, 5),
        laplace = exp(-sqrt(2) * abs(z)) / sqrt(2)
      ) /
        sqrt(covariance)
    )
  }
  s <- stats::mahalanobis(grid, c(0, 0), covariance)
  switch(law, gaussian = exp(-s / 2), t = (1 + s / 5)^-3.5, laplace = 2 * besselK(sqrt(2 * s), 0)) /
    (2 * pi * sqrt(det(covariance)))
}

# Table 2's designs: 500 points, and outliers from a normal distribution.
density_errors <- function(law, dimensions) {
  covariance <- if (dimensions == 2) {
    scale_of(law)
  } else {
    c(gaussian = 0.5, gamma = 1, t = 2.1, chisq = 1, laplace = 2.2)[[law]]
  }
  axis <- seq(-12.01, 25, by = c(0.02, 0.25)[dimensions])
  grid <- unname(as.matrix(expand.grid(rep(list(axis), dimensions))))
  truth <- true_density(law, grid, covariance)
  rowMeans(replicate(20, {
    strays <- if (dimensions == 1) {
      matrix(stats::rnorm(20, 1, 3))
    } else {
      0.5 +
        simulate_expression(
          if (law == "gaussian") 100 else 20,
          2,
          covariance = matrix(c(3, 1.5, 1.5, 3), 2)
        )$x
    }
    x <- rbind(
      simulate_expression(500, dimensions, distribution = law, covariance = covariance)$x,
      strays
    )
    sapply(estimators, function(estimate) {
      1000 * sum((predict(estimate(x), grid) - truth)^2) * (axis[2] - axis[1])^dimensions
    })
  }))
}

densities <- function() {
  cases <- data.frame(
    law = c("gaussian", "gamma", "t", "chisq", "laplace", "gaussian", "t", "laplace"),
    dimensions = rep(1:2, c(5, 3))
  )
  ours <- mapply(density_errors, cases$law, cases$dimensions)
  colnames(ours) <- sprintf("%s, %d-D", cases$law, cases$dimensions)
  paper <- rbind(
    KDE = c(4.76, 2.80, 3.36, 9.33, 2.35, 4.27, 5.56, 9.15),
    RKDE = c(5.16, 3.15, 3.57, 9.87, 2.44, 4.31, 5.58, 9.31),
    ORKDE = c(4.36, 2.76, 3.16, 8.25, 2.28, 3.57, 5.51, 8.94)
  )
  relative <- function(table) t(t(table) / table["KDE", ])
  show_table("Table 3: MISE relative to KDE's", beside(relative(ours), relative(paper)))

  x <- c(stats::rnorm(300, 0, sqrt(0.5)), stats::runif(40, 6, 17))
  at <- seq(-3, 18, by = 0.05)
  curves <- do.call(
    rbind,
    Map(
      function(estimate, name) data.frame(at, density = predict(estimate(x), at), name),
      estimators[-2],
      names(estimators)[-2]
    )
  )
  save_figure(
    "densities-1d.png",
    ggplot2::ggplot(curves, ggplot2::aes(.data$at, .data$density)) +
      ggplot2::geom_function(
        fun = stats::dnorm,
        args = list(sd = sqrt(0.5)),
        n = 400,
        colour = "grey70",
        linewidth = 1.2
      ) +
      ggplot2::geom_line(colour = "#0072B2") +
      ggplot2::facet_wrap("name", nrow = 1) +
      ggplot2::scale_y_sqrt() +
      ggplot2::labs(x = NULL, y = "Density (root scale)") +
      ggplot2::theme_bw(),
    2.4
  )
  blob <- function(n, centre, sd) matrix(stats::rnorm(2 * n, centre, sd), n, byrow = TRUE)
  x <- rbind(blob(1000, 0, 1), blob(1000, 5.5, 1), blob(100, c(-2, 6.5), sqrt(2)))
  grid <- expand.grid(a = seq(-6, 10, by = 0.2), b = seq(-4, 11, by = 0.2))
  maps <- do.call(
    rbind,
    Map(
      function(estimate, name) data.frame(grid, density = predict(estimate(x), grid), name),
      estimators[-2],
      names(estimators)[-2]
    )
  )
  save_figure(
    "densities-2d.png",
    ggplot2::ggplot(maps, ggplot2::aes(.data$a, .data$b, z = .data$density)) +
      ggplot2::geom_contour(breaks = c(0.001, 0.003, 0.01, 0.03, 0.06), colour = "#0072B2") +
      ggplot2::facet_wrap("name", nrow = 1) +
      ggplot2::coord_equal() +
      ggplot2::labs(x = NULL, y = NULL) +
      ggplot2::theme_bw(),
    2.4
  )
}

# The paper's Table 5, with its settings, is not in the copy that we have. Here each class has 200
# samples, neighbouring classes are 2.2 apart, and 10% of all samples are replaced by outliers from
# a normal distribution at the classes' mean, three times as wide.
classifier_scores <- function(methods, law, classes, dimensions, measures) {
  shift <- 2.2 / sqrt(dimensions)
  data <- simulate_expression(rep(200, classes), dimensions, shift, distribution = law)
  x <- contaminate(data$x, 1, samples = 0.1, values = function(n) {
    stats::rnorm(n, shift * (classes - 1) / 2, 3)
  })
  compare(methods, fold_splits(x, data$y, stratified_folds(data$y, 10)), measures, 10)
}

classifiers <- function() {
  methods <- orkde_methods()
  reported <- function(...) {
    `rownames<-`(
      matrix(c(...), 7, byrow = TRUE) / 100,
      c("KDE-NB", "RKDE-NB", "ORKDE-NB", "SVM", "DT", "RF", "XGBoost")
    )
  }
  show_table(
    "Table 4: two classes of two-dimensional T data",
    beside(
      classifier_scores(methods, "t", 2, 2, c("ppv", "sensitivity", "accuracy")),
      reported(78, 83, 81, 79, 84, 82, 82, 85, 83, 80, 79, 78, 81, 83, 80, 82, 84, 82, 82, 84, 82)
    )
  )
  paper <- list(
    reported(
      81,
      79,
      73,
      89,
      81,
      78,
      82,
      78,
      72,
      88,
      80,
      77,
      82,
      83,
      76,
      90,
      86,
      79,
      78,
      78,
      74,
      80,
      83,
      75,
      80,
      76,
      71,
      83,
      82,
      76,
      82,
      79,
      75,
      84,
      82,
      77,
      82,
      81,
      75,
      87,
      81,
      78
    ),
    reported(
      81,
      79,
      78,
      71,
      71,
      70,
      82,
      78,
      77,
      73,
      80,
      72,
      83,
      83,
      76,
      75,
      82,
      76,
      78,
      78,
      73,
      73,
      82,
      71,
      80,
      76,
      76,
      74,
      81,
      70,
      82,
      75,
      75,
      75,
      80,
      73,
      82,
      82,
      77,
      75,
      81,
      72
    ),
    reported(
      84,
      78,
      71,
      73,
      80,
      72,
      86,
      74,
      72,
      74,
      82,
      73,
      87,
      77,
      73,
      76,
      83,
      75,
      79,
      72,
      76,
      77,
      84,
      71,
      78,
      73,
      73,
      78,
      76,
      73,
      76,
      74,
      72,
      73,
      78,
      74,
      77,
      79,
      76,
      71,
      83,
      73
    ),
    reported(
      87,
      81,
      74,
      83,
      91,
      79,
      88,
      82,
      73,
      82,
      92,
      80,
      89,
      83,
      76,
      84,
      93,
      82,
      83,
      80,
      71,
      80,
      80,
      79,
      81,
      78,
      75,
      79,
      83,
      78,
      80,
      80,
      75,
      84,
      85,
      77,
      84,
      82,
      78,
      82,
      88,
      76
    )
  )
  cases <- expand.grid(dimensions = 2:4, classes = 2:3)
  for (i in seq_along(laws)) {
    ours <- mapply(
      function(classes, dimensions) {
        classifier_scores(methods, laws[[i]], classes, dimensions, "accuracy")[, 1]
      },
      cases$classes,
      cases$dimensions
    )
    colnames(ours) <- sprintf("%d classes, %d-D", cases$classes, cases$dimensions)
    show_table(
      sprintf("Table %d: accuracy on %s data", 5 + i, names(laws)[i]),
      beside(ours, paper[[i]])
    )
  }
}
