# Whatever is missing is installed into .build/library, so no other library is touched.
export R_LIBS := $(CURDIR)/.build/library$(if $(R_LIBS),:$(R_LIBS))

# The packages on CRAN that the tests compare with or plug into.
TEST_PEERS ?= bit64 caret e1071 foreach generics ggplot2 mlbench pROC readxl \
  parsnip recipes rsample tune workflows

.PHONY: demo test install docs lint check sanitize installs

demo: install
	Rscript bench/demo.R

test: install
	Rscript tools/dependencies.R testthat withr tibble Matrix
	Rscript tools/dependencies.R $(TEST_PEERS) || echo "The tests that need those are skipped."
	Rscript tools/test.R

install:
	mkdir -p .build/library
	Rscript tools/dependencies.R
	MAKEFLAGS=-j2 R CMD INSTALL --library=.build/library .

docs: install
	Rscript tools/dependencies.R roxygen2
	Rscript -e 'Rcpp::compileAttributes(); roxygen2::roxygenise()'

lint: install
	bash tools/lint.sh

check:
	bash tools/check.sh

sanitize:
	bash tools/sanitize.sh

installs:
	bash tools/installs.sh
