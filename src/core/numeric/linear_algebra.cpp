#include "core/numeric/linear_algebra.h"

#include "core/numeric/eigen.h"
#include "core/numeric/products.h"

namespace sturdy {
namespace {

using Stride = Eigen::OuterStride<>;

Eigen::MatrixXd copy_of(Input x) {
  return Eigen::Map<const Eigen::MatrixXd, 0, Stride>(x.data, x.rows, x.cols, Stride(x.stride));
}

Input window_on(const Eigen::MatrixXd& x) { return {x.data(), x.rows(), x.cols(), x.rows()}; }

}  // namespace

// Eigen factorises the blocks on the diagonal. Nearly all of the work is in products.
RidgeSolver::RidgeSolver(Input gram, double ridge) : lower_(gram.rows, gram.rows) {
  constexpr Index kBlock = 24;
  const Matrix room(gram.rows, std::min(kBlock, gram.rows));
  for (Index first = 0; first < gram.rows; first += kBlock) {
    const Index rows = gram.rows - first;
    const Index width = std::min(kBlock, rows);
    const Output panel = room.band(0, rows).columns(0, width);
    panel.assign(gram.band(first, rows).columns(first, width));
    for (Index j = 0; j < width; ++j) panel(j, j) += ridge;
    add_outer_gram(lower_.band(first, rows).columns(0, first), -1, panel);
    const Eigen::LLT<Eigen::MatrixXd> block(copy_of(panel.band(0, width)));
    const Output own = lower_.band(first, rows).columns(first, width);
    own.band(0, width).assign(window_on(block.matrixLLT()));
    if (rows == width) break;
    const Eigen::MatrixXd inverse = block.matrixU().solve(Eigen::MatrixXd::Identity(width, width));
    combine_columns(panel.band(width, rows - width), window_on(inverse),
                    own.band(width, rows - width));
  }
}

void RidgeSolver::solve(Output right) const {
  const Eigen::Map<const Eigen::MatrixXd> lower(lower_.data, lower_.rows, lower_.cols);
  Eigen::MatrixXd solution = copy_of(right);
  lower.triangularView<Eigen::Lower>().solveInPlace(solution);
  lower.transpose().triangularView<Eigen::Upper>().solveInPlace(solution);
  right.assign(window_on(solution));
}

Doubles leading_eigen(Input symmetric, Output vectors) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(copy_of(symmetric));
  Doubles values(vectors.cols);
  for (Index j = 0; j < vectors.cols; ++j) {
    const Index ascending = symmetric.cols - 1 - j;
    values[j] = std::max(solver.eigenvalues()[ascending], 0.0);
    std::copy_n(solver.eigenvectors().col(ascending).data(), vectors.rows, vectors.col(j));
  }
  return values;
}

}  // namespace sturdy
