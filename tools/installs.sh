#!/usr/bin/env bash
# Installs as users do, from the tarball and from a git URL, each into an empty library outside
# the checkout, and runs the main job there with only the hard dependencies.
set -euo pipefail
project=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export MAKEFLAGS=-j2

mkdir hard tarball git
Rscript -e 'all <- installed.packages()
needed <- tools::package_dependencies("sturdybayes", all, recursive = TRUE)[[1]]
invisible(file.symlink(find.package(setdiff(needed, rownames(installed.packages(.Library)))), "hard"))'
R CMD build --no-build-vignettes "$project"
git clone --quiet "file://$project" clone

for route in tarball git; do
  source=$([ "$route" = git ] && echo clone || echo sturdybayes_*.tar.gz)
  R CMD INSTALL --library="$route" "$source"
  Rscript -e '.libPaths(commandArgs(TRUE)[1:2], include.site = FALSE); source(commandArgs(TRUE)[3])' \
    "$route" hard "$project/tools/main-job.R"
done
