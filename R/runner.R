# Within a container's quota and a scheduler's share. Asking takes some milliseconds.
available_cores <- function() {
  session$cores <- session$cores %||% as.integer(parallelly::availableCores())
  session$cores
}

thread_count <- function(threads) {
  if (is.null(threads)) {
    threads <- strtoi(Sys.getenv("RCPP_PARALLEL_NUM_THREADS"), 10L)
    if (is.na(threads) || threads < 1) threads <- available_cores()
  }
  threads <- check_count(threads, 1, 1024)
  if (Sys.getpid() != session$pid || session$forked) {
    # A forked child inherits the thread pool's locks but not its threads.
    return(1L)
  }
  limited <- !tolower(Sys.getenv("_R_CHECK_LIMIT_CORES_")) %in% c("", "false")
  if (limited) min(threads, 2L) else threads
}

# Carries the thread count to the core, which calls `tick` ten times a second.
# The progress bar belongs to the caller's frame, and is made only once the work proves slow.
new_runner <- function(threads, stage = "Working", frame = parent.frame()) {
  force(frame)
  state <- list2env(list(stage = stage, block = 1, blocks = 1, ticks = 0, bar = NULL))
  tick <- function(share) {
    state$ticks <- state$ticks + 1
    if (state$ticks == 3) {
      state$bar <- cli::cli_progress_bar(
        total = 101,
        format = "{cli::pb_status} {cli::pb_bar} {cli::pb_elapsed}",
        current = FALSE,
        .envir = frame
      )
    }
    if (state$ticks >= 3) {
      done <- 100 * (state$block - 1 + share) / state$blocks
      cli::cli_progress_update(set = done, status = state$stage, id = state$bar, force = FALSE)
    }
  }
  list(threads = thread_count(threads), tick = tick, state = state, frame = frame)
}

begin_stage <- function(runner, stage) {
  runner$state$stage <- stage
}

note_block <- function(runner, block, blocks) {
  runner$state$block <- block
  runner$state$blocks <- blocks
}
