#!/usr/bin/env bash
# R CMD check --as-cran on the built tarball. An error or a warning fails it.
set -euo pipefail
mkdir -p .build/check
cd .build/check
rm -rf sturdybayes*
export MAKEFLAGS=-j2
R CMD build ../..
# The checks that need CRAN's web pages or every suggested package are left out. The search for
# orphaned packages has no switch, so it is given an empty list.
mkdir -p web/packages
Rscript -e 'saveRDS(cbind(Package = character(), Maintainer = character()), "web/packages/packages.rds")'
export R_CRAN_WEB=file://$PWD
_R_CHECK_CRAN_INCOMING_REMOTE_=false _R_CHECK_SYSTEM_CLOCK_=false _R_CHECK_FORCE_SUGGESTS_=false \
  R CMD check --as-cran --no-manual "$@" sturdybayes_*.tar.gz
! grep -E '^Status:.*(ERROR|WARNING)' sturdybayes.Rcheck/00check.log
