worker_count <- function(bpparam) {
  check_installed("BiocParallel", "use `BPPARAM`")
  if (!methods::is(bpparam, "BiocParallelParam")) {
    abort(
      "{.arg BPPARAM} must be a BiocParallel back end, such as {.code BiocParallel::SnowParam()}."
    )
  }
  BiocParallel::bpnworkers(bpparam)
}

# A worker is sent only its own cells. An on-disk matrix travels as its file's name.
portable_source <- function(source) {
  if (is.data.frame(source$data) || inherits(source$data, "DelayedArray")) {
    return(source)
  }
  source$data <- if (source$genes_in_columns) {
    source$data[source$samples, , drop = FALSE]
  } else {
    source$data[, source$samples, drop = FALSE]
  }
  source$samples <- seq_along(source$samples)
  source
}

# A user's function with copies of what it names from the workspace and from attached packages,
# neither of which a worker has.
portable_function <- function(fun, carried = new.env(parent = globalenv())) {
  if (is.primitive(fun) || !identical(topenv(environment(fun)), globalenv())) {
    return(fun)
  }
  own <- new.env(parent = carried)
  used <- c(all.names(body(fun)), unlist(lapply(formals(fun), all.names)))
  for (name in setdiff(used, names(formals(fun)))) {
    value <- get0(name, environment(fun))
    if (is.null(value) || identical(value, get0(name, baseenv()))) next
    # What is global is carried once, which also ends any recursion.
    home <- if (identical(value, get0(name, globalenv()))) carried else own
    if (exists(name, home, inherits = FALSE) || identical(value, fun)) next
    home[[name]] <- value
    if (is.function(value) && identical(home, carried)) {
      home[[name]] <- portable_function(value, carried)
    }
  }
  `environment<-`(fun, own)
}

# Evaluates `code` on its own random stream, the same on every back end.
with_stream <- function(stream, code) {
  saved <- get0(".Random.seed", globalenv())
  kinds <- RNGkind()
  on.exit({
    suppressWarnings(do.call(RNGkind, as.list(kinds)))
    if (!is.null(saved)) assign(".Random.seed", saved, globalenv())
  })
  set.seed(stream, "Mersenne-Twister", "Inversion", "Rejection")
  code
}

# Errors and warnings come back as values, since back ends differ in what they pass on.
attempt_task <- function(task, .fun, ...) {
  warnings <- character()
  note <- function(condition) {
    warnings <<- c(warnings, conditionMessage(condition))
    invokeRestart("muffleWarning")
  }
  tryCatch(
    list(value = withCallingHandlers(.fun(task, ...), warning = note), warnings = warnings),
    error = function(condition) list(error = conditionMessage(condition))
  )
}

# Calls `.fun(task, ...)` on each task, here or on workers. A failure names its task.
run_tasks <- function(.tasks, .fun, .bpparam, ...) {
  finish <- function(result, name) {
    if (!is.null(result$error)) {
      abort("{name} failed: {result$error}")
    }
    for (text in result$warnings) {
      warn("{name}: {text}", class = "task")
    }
    result$value
  }
  if (is.null(.bpparam)) {
    return(unname(Map(
      function(task, name) finish(attempt_task(task, .fun, ...), name),
      .tasks,
      names(.tasks)
    )))
  }
  worker_count(.bpparam)
  if (methods::is(.bpparam, "DoparParam")) {
    # This back end cannot iterate.
    results <- BiocParallel::bplapply(.tasks, attempt_task, .fun = .fun, ..., BPPARAM = .bpparam)
    return(unname(Map(finish, results, names(.tasks))))
  }
  # A worker that dies takes the whole call with it, so each task is marked as it comes back.
  returned <- integer()
  waiting <- seq_along(.tasks)
  hand_out <- function() {
    if (length(waiting) > 0) {
      on.exit(waiting <<- waiting[-1])
      list(index = waiting[1], task = .tasks[[waiting[1]]])
    }
  }
  collect <- function(so_far, result) {
    returned <<- c(returned, result$index)
    c(so_far, list(result))
  }
  results <- tryCatch(
    BiocParallel::bpiterate(
      hand_out,
      attempt_numbered,
      .fun = .fun,
      ...,
      REDUCE = collect,
      init = list(),
      BPPARAM = .bpparam
    ),
    error = function(condition) {
      lost <- names(.tasks)[setdiff(seq_along(.tasks), c(returned, waiting))]
      abort_worker(lost, condition)
    }
  )
  unname(Map(finish, results[order(vapply(results, `[[`, 1L, "index"))], names(.tasks)))
}

abort_worker <- function(tasks, condition) {
  abort("A worker failed during {paste(tasks, collapse = ' or ')}: {conditionMessage(condition)}")
}

attempt_numbered <- function(item, ...) {
  c(attempt_task(item$task, ...), index = item$index)
}
