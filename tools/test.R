# Runs the tests on the installed package, lists those that were skipped, and ends with the counts.
# If EXPECTED_SKIPS is set, a skip whose reason does not match that pattern is a failure.
Sys.setenv(NOT_CRAN = "true")
run <- testthat::test_dir(
  "tests/testthat",
  package = "sturdybayes",
  load_package = "installed",
  reporter = "check",
  stop_on_failure = FALSE
)
results <- as.data.frame(run)
skips <- Filter(function(result) inherits(result, "expectation_skip"), do.call(c, results$result))
reasons <- sub("^Reason: ", "", vapply(skips, conditionMessage, ""))
unexpected <- !grepl(Sys.getenv("EXPECTED_SKIPS"), reasons, perl = TRUE)
if (length(reasons) > 0) {
  counts <- table(paste0(reasons, ifelse(unexpected, " (not expected)", "")))
  writeLines(c("Skipped:", sprintf("  %d: %s", counts, names(counts))))
}
if (any(grepl("cannot be loaded|not installed", reasons))) {
  writeLines("Install those packages to run their tests. `make test` installs only from CRAN.")
}
failed <- results$failed > 0 | results$error
cat(sprintf(
  "%d passed, %d failed, %d skipped\n",
  sum(!failed & !results$skipped), sum(failed) + sum(unexpected), sum(!unexpected)
))
quit(status = as.integer(any(failed, unexpected)))
