# Time and peak memory on data larger than memory, and how both grow. Needs Linux.
# Usage: Rscript bench/scale.R [disk] [sparse] [growth]
source("bench/common.R")
need_packages("callr")

# Each case runs in a new process, whose peak resident memory Linux records.
measure <- function(file, fitter, tune = TRUE) {
  callr::r(args = list(file, fitter, tune), function(file, fitter, tune) {
    gigabytes <- function(field) {
      as.double(gsub("\\D", "", grep(field, readLines("/proc/self/status"), value = TRUE))) *
        1024 /
        1e9
    }
    fitter <- getExportedValue("sturdybayes", fitter)
    data <- readRDS(file)
    if (is.character(data$x)) {
      data$x <- HDF5Array::HDF5Array(data$x, "cells")
    }
    before <- gigabytes("VmRSS")
    side <- if (isS4(data$x)) "rows" else "columns"
    seconds <- system.time({
      fit <- fitter(data$x, data$y, tune = tune, features_in = side, threads = 1)
      calls <- predict(fit, data$x, threads = 1)
    })[["elapsed"]]
    c(
      Seconds = seconds,
      `Peak GB` = gigabytes("VmHWM"),
      `Extra GB` = gigabytes("VmHWM") - before,
      `Training accuracy` = mean(!is.na(calls) & calls == data$y)
    )
  })
}

measure_all <- function(data, cases) {
  file <- tempfile()
  on.exit(unlink(file))
  saveRDS(data, file, compress = FALSE)
  t(sapply(cases, function(case) do.call(measure, c(file, case))))
}

defaults <- list(`beta_nbc()` = list("beta_nbc"), `orkde_nb()` = list("orkde_nb"))

# Genes are in rows. Each chunk holds 50 whole samples, or 50 whole genes.
write_study <- function(file, by_sample) {
  size <- c(20000L, 20000L)
  margins <- if (by_sample) 2:1 else 1:2
  sink <- HDF5Array::HDF5RealizationSink(
    size, filepath = file, name = "cells", level = 0, chunkdim = c(50L, 20000L)[margins]
  )
  for (first in seq(1L, 20000L, by = 1000L)) {
    ranges <- IRanges::IRanges(c(first, 1L)[margins], width = c(1000L, 20000L)[margins])
    block <- lapply(1:2, function(k) seq(IRanges::start(ranges)[k], IRanges::end(ranges)[k]))
    markers <- outer(block[[1]] %% 800, block[[2]] %% 4 * 200, `==`)
    cells <- stats::rnorm(length(markers), 8) + markers
    DelayedArray::write_block(sink, DelayedArray::ArrayViewport(size, ranges), cells)
  }
}

disk <- function() {
  need_packages("HDF5Array")
  rows <- sapply(c(`Chunks of samples` = TRUE, `Chunks of genes` = FALSE), function(by_sample) {
    file <- tempfile(fileext = ".h5")
    on.exit(unlink(file))
    write_study(file, by_sample)
    x <- HDF5Array::HDF5Array(file, "cells")
    grid <- DelayedArray::defaultAutoGrid(x, 4e6)
    read <- system.time(for (i in seq_along(grid)) DelayedArray::read_block(x, grid[[i]]))[[3]]
    own <- measure_all(list(x = file, y = gl(4, 1, 20000)), list(list("beta_nbc")))[1, ]
    c(own, Reads = own[["Seconds"]] / read)
  })
  show_table("`beta_nbc()` on 20,000 x 20,000 in HDF5, 4 classes", t(rows))
}

# Counts of 8,000 cells, 8% non-zero. In each of 8 classes, a `share` of the genes change.
single_cells <- function(share, log_change) {
  base <- exp(stats::rnorm(18000, -3.7, 1.8))
  changes <- function() exp(stats::rnorm(18000, 0, log_change) * (stats::runif(18000) < share))
  means <- base * replicate(8, changes())
  replicate(2, simplify = FALSE, {
    y <- factor(sample(8, 8000, TRUE, c(4, 3, 2, 2, 1, 1, 1, 0.3)))
    blocks <- lapply(split(y, gl(8, 1000)), function(own) {
      rates <- t(t(means[, own]) * exp(stats::rnorm(1000, 0, 0.4)))
      methods::as(array(stats::rnbinom(length(rates), 3, mu = rates), dim(rates)), "CsparseMatrix")
    })
    list(x = `rownames<-`(do.call(cbind, blocks), paste0("g", 1:18000)), y = y)
  })
}

sparse <- function() {
  need_packages("Matrix", "SingleR", "naivebayes", "glmnet")
  logs <- function(x) {
    x@x <- log2(1 + 2000 * x@x / rep(Matrix::colSums(x), diff(x@p)))
    x
  }
  methods <- list(
    `beta_nbc()` = function(x, y, new) {
      predict(beta_nbc(x, y, features_in = "rows", threads = 1), new, threads = 1)
    },
    `SingleR on class means` = function(x, y, new) {
      means <- logs(x) %*% Matrix::t(Matrix::fac2sparse(y) / tabulate(y))
      SingleR::SingleR(logs(new), as.matrix(means), levels(y))$labels
    },
    `multinomial_naive_bayes()` = function(x, y, new) {
      predict(naivebayes::multinomial_naive_bayes(Matrix::t(x), y), Matrix::t(new))
    },
    `glmnet, best of 20 lambdas` = function(x, y, new) {
      fit <- glmnet::glmnet(Matrix::t(logs(x)), y, "multinomial", nlambda = 20)
      predict(fit, Matrix::t(logs(new)), type = "class")
    }
  )
  designs <- list(`few strong markers` = c(0.02, 0.8), `many weak ones` = c(0.2, 0.3))
  studies <- lapply(designs, function(design) single_cells(design[1], design[2]))
  for (cells in c(8000, 1000)) {
    columns <- Map(studies, names(studies), f = function(data, name) {
      data <- lapply(data, function(part) list(x = part$x[, 1:cells], y = part$y[1:cells]))
      own <- sapply(methods, function(method) {
        run <- function() method(data[[1]]$x, data[[1]]$y, data[[2]]$x)
        seconds <- system.time(calls <- silently(run()))[["elapsed"]]
        wrong <- as.matrix(is.na(calls) | calls != as.character(data[[2]]$y))
        c(100 * min(colMeans(wrong)), if (seconds > 8) seconds else time_together(run, budget = 5))
      })
      `colnames<-`(t(own), paste(c("Error, %:", "Seconds:"), name))
    })
    title <- sprintf("%d cells x 18,000 genes, and as many to predict", cells)
    show_table(title, do.call(cbind, columns), 2)
  }
}

growth <- function() {
  cases <- c(
    defaults,
    list(
      `beta_nbc(tune = FALSE)` = list("beta_nbc", FALSE),
      `orkde_nb(tune = FALSE)` = list("orkde_nb", FALSE)
    )
  )
  shapes <- list(
    c(2000, 2000),
    c(20000, 2000),
    c(2000, 20000),
    c(200, 5000),
    c(2000, 5000),
    c(200, 50000)
  )
  runs <- lapply(shapes, function(shape) measure_all(simulated_study(shape[1], shape[2], 4), cases))
  for (base in c(1, 4)) {
    ratio <- function(step, column) runs[[base + step]][, column] / runs[[base]][, column]
    show_table(
      sprintf("Growth from %d x %d", shapes[[base]][1], shapes[[base]][2]),
      digits = 2,
      cbind(
        Seconds = runs[[base]][, 1],
        `10x samples: time` = ratio(1, 1),
        memory = ratio(1, 2),
        `10x features: time` = ratio(2, 1),
        memory = ratio(2, 2)
      )
    )
  }
  large <- simulated_study(1000, 20000, 4)
  show_table("1,000 x 20,000 in memory (0.16 GB)", measure_all(large, cases)[, 1:3])
}

run_parts(list(disk = disk, sparse = sparse, growth = growth))
