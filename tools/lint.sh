#!/usr/bin/env bash
# lintr, clang-format, and then GCC and clang-tidy with warnings as errors.
set -euo pipefail

Rscript tools/lint.R

mapfile -t code < <(find src -name '*.cpp' -o -name '*.h' | grep -v RcppExports)
clang-format --dry-run --Werror "${code[@]}"

read -ra includes <<<"$(Rscript -e 'linked <- c("Rcpp", "RcppEigen", "RcppParallel")
cat(paste("-isystem", c(R.home("include"), file.path(find.package(linked), "include"))))')"
flags=(-std=c++17 -Isrc "${includes[@]}" -Wall -Wextra -Wpedantic -Wshadow -Werror)
each_source() { printf '%s\n' "${code[@]}" | grep '\.cpp$' | xargs -P 2 -I{} "$@"; }
each_source g++ -fsyntax-only "${flags[@]}" {}
each_source clang-tidy --quiet {} -- "${flags[@]}" 2>&1 | { grep -v 'warnings generated' || true; }
