#include "core/classify/decorrelator.h"

#include "core/numeric/products.h"

namespace sturdy {

Decorrelator::Decorrelator(const Reader& read, Index arrays, const Indices& sizes,
                           const Executor& executor)
    : executor_(executor) {
  constexpr Index kArraysAtOnce = 192;
  const auto wide = std::upper_bound(sizes.begin(), sizes.end(), arrays);
  const Index narrow = wide == sizes.begin() ? 0 : *(wide - 1);
  by_gene_ = Matrix(narrow, narrow, 0);
  if (wide != sizes.end()) {
    residuals_ = Matrix(sizes.back(), arrays);
    by_array_ = Matrix(arrays, arrays, 0);
    read(0, residuals_);
    add_outer_gram(residuals_.band(0, narrow), 1, by_gene_, executor);
    return;
  }
  // A part at a time, since the residuals of a tall study would be the fit's largest buffer.
  const Matrix part(narrow, std::min(kArraysAtOnce, arrays));
  for (Index first = 0; narrow > 0 && first < arrays; first += part.cols) {
    const Output own = part.columns(0, std::min(part.cols, arrays - first));
    read(first, own);
    add_outer_gram(own, 1, by_gene_, executor);
  }
}

const RidgeSolver& Decorrelator::solver(double ridge, Index genes) {
  const bool narrow = genes <= by_gene_.rows;
  if (genes != genes_) {
    const Index done = genes_ > by_gene_.rows ? genes_ : 0;
    if (!narrow) add_gram(residuals_.band(done, genes - done), by_array_, executor_);
    solvers_.clear();
    genes_ = genes;
  }
  const Output gram = narrow ? by_gene_.band(0, genes).columns(0, genes) : Output(by_array_);
  return solvers_.try_emplace(ridge, gram, ridge).first->second;
}

void Decorrelator::apply(double ridge, Output effect) {
  const RidgeSolver& ridged = solver(ridge, effect.rows);
  if (effect.rows <= by_gene_.rows) {
    ridged.solve(effect);
    for (Index k = 0; k < effect.cols; ++k) {
      for (Index g = 0; g < effect.rows; ++g) effect(g, k) *= ridge;
    }
    return;
  }
  const Input residuals = residuals_.band(0, effect.rows);
  const Matrix loadings(residuals.cols, effect.cols, 0);
  add_inner_products(residuals, effect, loadings);
  ridged.solve(loadings);
  const Matrix shared(effect.rows, effect.cols);
  combine_columns(residuals, loadings, shared);
  for (Index k = 0; k < effect.cols; ++k) {
    for (Index g = 0; g < effect.rows; ++g) effect(g, k) -= shared(g, k);
  }
}

}  // namespace sturdy
