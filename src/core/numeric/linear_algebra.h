#pragma once

#include "core/numeric/matrix.h"

namespace sturdy {

// The Cholesky factor of gram + ridge I. Only the lower triangle of `gram` is read.
class RidgeSolver {
 public:
  RidgeSolver(Input gram, double ridge);

  // Overwrites `right` with the solution of (gram + ridge I) x = right.
  void solve(Output right) const;

 private:
  Matrix lower_;
};

// Fills `vectors` with the leading eigenvectors of a symmetric matrix; returns their eigenvalues.
Doubles leading_eigen(Input symmetric, Output vectors);

}  // namespace sturdy
