# Helpers that the benchmarks share. Run every script from the project's root.
library(sturdybayes)
options(width = 150, cli.progress_show_after = Inf)

has_package <- function(name) suppressMessages(requireNamespace(name, quietly = TRUE))

need_packages <- function(...) {
  absent <- Filter(Negate(has_package), c(...))
  if (length(absent) > 0) stop("Install these packages first: ", toString(absent), call. = FALSE)
}

package_data <- function(name, package, object = name) {
  need_packages(package)
  found <- new.env()
  suppressMessages(utils::data(list = name, package = package, envir = found))
  if (length(object) == 1) found[[object]] else mget(object, found)
}

silently <- function(expr) {
  utils::capture.output(value <- suppressMessages(suppressWarnings(expr)))
  value
}

# The 79 B-cell BCR/ABL and NEG arrays of ALL with all 12,625 probes, and its 33 T-cell arrays.
all_leukaemia <- function() {
  study <- package_data("ALL", "ALL")
  cells <- t(Biobase::exprs(study))
  chosen <- startsWith(as.character(study$BT), "B") & study$mol.biol %in% c("BCR/ABL", "NEG")
  list(
    x = cells[chosen, ],
    y = droplevels(study$mol.biol[chosen]),
    t_cell = cells[startsWith(as.character(study$BT), "T"), ]
  )
}

# Log-scale data in which each class has 25 markers of its own.
simulated_study <- function(samples, features, classes) {
  y <- factor(rep_len(seq_len(classes), samples))
  x <- matrix(
    stats::rnorm(samples * features, 8),
    samples,
    dimnames = list(NULL, paste0("g", seq_len(features)))
  )
  for (k in seq_len(classes)) {
    markers <- unique((25 * k - 1:25) %% features + 1)[seq_len(min(
      25,
      ceiling(features / classes)
    ))]
    x[y == k, markers] <- x[y == k, markers] + 1
  }
  list(x = x, y = y)
}

stratified_folds <- function(y, count = 5) {
  replace(integer(length(y)), order(y, stats::runif(length(y))), rep_len(seq_len(count), length(y)))
}

# The median time of each function in seconds. They take turns, so that all see the same machine.
time_together <- function(..., budget = 1) {
  tasks <- list(...)
  once <- function(task) {
    start <- Sys.time()
    suppressMessages(suppressWarnings(task()))
    as.double(Sys.time() - start, units = "secs")
  }
  times <- lapply(tasks, once)
  # One garbage collection can outweigh a short task, so only long ones are timed just once.
  rounds <- pmin(pmax(floor(budget / unlist(times)), 2 * (unlist(times) < 2)), 50)
  for (round in seq_len(max(rounds))) {
    for (i in which(rounds >= round)) {
      times[[i]] <- c(times[[i]], once(tasks[[i]]))
    }
  }
  vapply(times, stats::median, 1)
}

# A CSV beside the running script keeps the latest of each of its tables, a cell to a line.
save_table <- function(title, columns) {
  script <- sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE))
  file <- sub("\\.R$", "-tables.csv", script)
  if (!isTRUE(startsWith(file, "bench/")) || file == "bench/demo-tables.csv") {
    return()
  }
  cells <- data.frame(
    table = title, row = seq_along(columns[[1]]),
    column = rep(trimws(names(columns)), lengths(columns)),
    value = unlist(lapply(columns, as.character))
  )
  kept <- if (file.exists(file)) utils::read.csv(file, colClasses = "character")
  utils::write.csv(rbind(kept[kept$table != title, ], cells), file, row.names = FALSE)
}

show_table <- function(title, table, digits = 3) {
  if (!is.data.frame(table)) {
    table <- data.frame(" " = rownames(table), table, check.names = FALSE)
  }
  text <- lapply(table, function(column) {
    if (is.numeric(column)) {
      vapply(signif(column, digits), format, "", scientific = FALSE, big.mark = ",")
    } else {
      column
    }
  })
  save_table(title, text)
  row <- function(cells) paste("|", cells, "|")
  writeLines(c(
    "",
    paste("###", title),
    "",
    row(paste(names(table), collapse = " | ")),
    paste0(strrep("|---", ncol(table)), "|"),
    row(do.call(paste, c(unname(text), sep = " | ")))
  ))
}

# The parts named on the command line, or all of them.
run_parts <- function(parts) {
  wanted <- intersect(commandArgs(trailingOnly = TRUE), names(parts))
  for (name in if (length(wanted) > 0) wanted else names(parts)) {
    set.seed(1)
    parts[[name]]()
  }
}
