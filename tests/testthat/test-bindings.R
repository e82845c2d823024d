test_that("every compiled call gives the same result under gctorture()", {
  skip_if_not(nzchar(Sys.getenv("STURDYBAYES_TORTURE")), "slow, so run by `make sanitize`")
  package <- asNamespace("sturdybayes")
  without_result <- c("cpp_limit_lanes", "cpp_new_cells", "cpp_dense_cells", "cpp_free_cells")
  compiled <- setdiff(ls(package, pattern = "^cpp_"), without_result)
  calls <- new.env()
  for (name in compiled) {
    record <- bquote(assign(.(name), as.list(environment()), envir = .(calls)))
    suppressMessages(trace(name, exit = record, print = FALSE, where = package))
  }
  # Held cells must outlive their fit, since the calls are made again.
  keep <- quote(held <- cpp_new_cells(0, 0))
  suppressMessages(trace("cpp_free_cells", keep, print = FALSE, where = package))
  withr::defer(suppressMessages(untrace("cpp_free_cells", where = package)))
  set.seed(1)
  data <- wide_study(c(6, 6), 200, 50, 3)
  for (fitter in fitters) {
    fit <- quietly(fitter(Matrix::Matrix(data$x, sparse = TRUE), data$y))
    outliers(adapt_model(fit, data$x + 1), data$x)
    feature_cells(fit, 2^data$x, "g1")
    narrow <- as.data.frame(data$x[, 1:3])
    scores(fitter(narrow, as.integer(data$y), method = "published", features = 2), data$x)
    scores(fitter(data$x, data$y, tune = FALSE, features = 5), data$x)
    scores(fitter(data$x, data$y, tune = FALSE), data$x)
  }
  outliers(raise(wide_study()$x, 1:4, 1:20, 9))
  file <- write_lines("gene,a", "x,1.5", ext = ".gz")
  read_expression(file)
  quietly(beta_nbc(data$x, data$y, normalize = colnames(data$x)[191:200]))
  package$cpp_margins(new_source(data$x, TRUE), numeric(200), new_runner(1))
  package$cpp_group_sums(
    new_source(narrow, TRUE), rep(1, 12), numeric(12), matrix(0:2 / 1, 3, 3), TRUE, data$y,
    new_runner(1)
  )
  hho(sum, 0, 1, 2, 1)
  ccv(1:5, bw_ccv(1:5))
  for (name in compiled) {
    suppressMessages(untrace(name, where = package))
  }

  expect_setequal(names(calls), compiled)
  for (name in compiled) {
    arguments <- calls[[name]]
    # A progress bar would take minutes under torture.
    if (!is.null(arguments$runner)) {
      arguments$runner <- list(threads = 2L, tick = identity)
    }
    expected <- do.call(name, arguments, envir = package)
    gctorture(TRUE)
    found <- do.call(name, arguments, envir = package)
    gctorture(FALSE)
    expect_identical(found, expected)
  }
})

test_that("a damaged model is an error, not a crash", {
  data <- tiny_study()
  for (part in c("slope", "level")) {
    fit <- beta_nbc(data$x, data$y)
    fit$rule[[part]] <- 1
    expect_error(predict(fit, data$x), "damaged")
  }
  fit <- orkde_nb(data$x, data$y)
  fit$rule$tables$genes[1] <- 99L
  expect_error(predict(fit, data$x), "damaged")
})

test_that("the core returns to R during a long loop, so that it can be stopped", {
  ticks <- 0
  runner <- list(threads = 2L, tick = function(share) {
    ticks <<- ticks + 1
    if (share > 0) stop("stopped part way")
  })
  expect_error(cpp_ccv(as.double(1:1e5), 1e5, density_options(), runner), "stopped part way")
  expect_lte(ticks, 2)
})

test_that("slow work opens a progress bar, which closes with its caller", {
  slow <- function(ticks) {
    runner <- new_runner(1, "Counting")
    for (tick in seq_len(ticks)) {
      runner$tick(tick / ticks)
    }
    cli::cli_progress_num()
  }
  before <- cli::cli_progress_num()
  expect_equal(c(slow(1), slow(5), cli::cli_progress_num()) - before, c(0, 1, 0))
})

test_that("thread counts follow the environment, and a forked child runs alone", {
  withr::local_envvar(RCPP_PARALLEL_NUM_THREADS = "7", `_R_CHECK_LIMIT_CORES_` = NA)
  expect_identical(thread_count(NULL), 7L)
  withr::local_envvar(`_R_CHECK_LIMIT_CORES_` = "TRUE")
  expect_identical(thread_count(NULL), 2L)
  expect_error(thread_count(0), "threads")
  code <- "cat(sturdybayes:::thread_count(NULL))"
  withr::local_envvar(RCPP_PARALLEL_NUM_THREADS = NA, SLURM_CPUS_PER_TASK = "1")
  expect_equal(system2(file.path(R.home("bin"), "Rscript"), c("-e", shQuote(code)), TRUE), "1")
  skip_on_os("windows")
  expect_identical(parallel::mccollect(parallel::mcparallel(thread_count(2)))[[1]], 1L)
})
