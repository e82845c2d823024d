#pragma once

#include <functional>
#include <map>

#include "core/numeric/executor.h"
#include "core/numeric/linear_algebra.h"

namespace sturdy {

// Solves for decorrelated directions on growing sets of genes. The Gram matrix is taken on its
// smaller side: over genes at first, then over arrays, where it grows by each set's new genes.
class Decorrelator {
 public:
  // Fills `out` with the residuals of as many genes as it has rows, for the arrays from `first` on.
  using Reader = std::function<void(Index first, Output out)>;

  // `sizes` are those of the sets to come, in order.
  Decorrelator(const Reader& read, Index arrays, const Indices& sizes, const Executor& executor);

  // Replaces `effect` by ridge (R t(R) + ridge I)^-1 effect, for the residuals R of its genes.
  void apply(double ridge, Output effect);

 private:
  const RidgeSolver& solver(double ridge, Index genes);

  const Executor& executor_;
  Matrix by_gene_;
  // These two are only for sets that have more genes than arrays.
  Matrix residuals_;
  Matrix by_array_;
  // The size of the latest set, and its solvers by their ridge.
  Index genes_ = 0;
  std::map<double, RidgeSolver> solvers_;
};

}  // namespace sturdy
