# lintr on all R code. Two kinds of finding are beyond it, and are left out.
found <- lintr::lint_dir()
is_beyond_lintr <- function(lint) {
  # It cannot see the helpers that tests and benchmarks load, nor generics from another file.
  helper <- lint$linter == "object_usage_linter" && grepl("^(tests|bench)/", lint$filename)
  method <- lint$linter == "object_name_linter" && grepl("^rule_[a-z]+\\.sturdy_", lint$line)
  helper || method
}
found <- found[!vapply(found, is_beyond_lintr, NA)]
print(found)
quit(status = length(found) > 0)
