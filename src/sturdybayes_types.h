#pragma once

// Rcpp puts this file first in its generated code, which would include Eigen with all its warnings.
#pragma GCC system_header
#include <RcppEigen.h>
