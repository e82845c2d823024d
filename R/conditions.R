# Messages are cli templates, one line each; lines after the first are hints. Values that are
# interpolated are never read as markup, so users' names stay text.
compose <- function(lines, env) {
  lines <- vapply(lines, function(line) cli::format_inline(line, .envir = env), "")
  stats::setNames(gsub("\\s*\n\\s*", " ", lines), c("", rep("i", length(lines) - 1)))
}

# The frame of the package's function that the user called: the last one among the callers.
user_frame <- function() {
  parents <- sys.parents()
  frame <- found <- sys.nframe()
  while (frame > 0 && parents[frame] < frame) {
    if (identical(environment(sys.function(frame)), topenv())) found <- frame
    frame <- parents[frame]
  }
  sys.frame(found)
}

abort <- function(..., env = parent.frame()) {
  rlang::abort(compose(c(...), env), "sturdybayes_error", call = user_frame(), .frame = env)
}

warn <- function(..., class, env = parent.frame()) {
  rlang::warn(compose(c(...), env), c(paste0("sturdybayes_", class), "sturdybayes_warning"))
}

inform <- function(..., env = parent.frame()) {
  message(rlang::format_error_bullets(compose(c(...), env)))
}

# The first few names, quoted, and how many more there are.
listed <- function(names, most = 5) {
  shown <- toString(encodeString(as.character(utils::head(names, most)), quote = "\""))
  if (length(names) > most) paste(shown, "and", length(names) - most, "more") else shown
}

percent <- function(share, digits = 0) {
  sprintf("%.*f%%", digits, 100 * share)
}

big <- function(count) {
  format(count, big.mark = ",", scientific = FALSE, trim = TRUE)
}
