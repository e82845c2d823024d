#!/usr/bin/env bash
# The tests under GCC's AddressSanitizer and UndefinedBehaviorSanitizer, then the compiled calls
# under gctorture().
set -euo pipefail
folder=$PWD/.build/sanitize
rm -rf "$folder"
mkdir -p "$folder/library" "$folder/sturdybayes"
git ls-files | tar -c -T - | tar -x -C "$folder/sturdybayes"
cat >"$folder/Makevars" <<'FLAGS'
CXX17FLAGS = -O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS
LDFLAGS += -fsanitize=address,undefined
FLAGS
R_MAKEVARS_USER=$folder/Makevars MAKEFLAGS=-j2 \
  R CMD INSTALL --no-test-load --library="$folder/library" "$folder/sturdybayes"

# R itself is not instrumented, so the runtime is loaded first, and R's own leaks are ignored.
# TBB loads its allocator in a way that AddressSanitizer does not allow.
LD_PRELOAD="$(g++ -print-file-name=libasan.so) $(g++ -print-file-name=libstdc++.so)" \
  ASAN_OPTIONS=detect_leaks=0 RCPP_PARALLEL_BACKEND=tinythread R_LIBS=$folder/library:${R_LIBS:-} \
  STURDYBAYES_TORTURE=true Rscript tools/test.R
