#include "core/cells/imputer.h"

#include <cmath>

#include "core/cells/pilot.h"
#include "core/numeric/linear_algebra.h"
#include "core/numeric/products.h"

namespace sturdy {
namespace {

constexpr Index kPart = 8;

void in_parts(const Arrays& block, const Executor& executor, const ArraysBody& body) {
  const Index arrays = block.z.cols;
  executor.run(blocks_of(arrays, kPart), real(block.z.rows * arrays), [&](Index item, Index) {
    const Index first = item * kPart;
    body(block.part(first, std::min(kPart, arrays - first)), first);
  });
}

// A ridge regression on the leading components of the predictors.
struct Basis {
  // Arrays by rank: what gives the loadings from the arrays' cells.
  Matrix vectors;
  // Each array's coefficients on the loadings, and its leverage on its own fit.
  Matrix coefficients;
  Doubles own_leverage;
};

Basis fit_basis(Input predictors, Index rank, const Executor& executor) {
  const Index arrays = predictors.cols;
  const Matrix gram(arrays, arrays, 0);
  add_gram(predictors, gram, executor);
  // Each array also had its share in the genes' centres.
  Basis basis{Matrix(arrays, rank), Matrix(rank, arrays), Doubles(arrays, 1 / real(arrays))};
  const Doubles values = leading_eigen(gram, basis.vectors);
  const double ridge = 0.3 * real(predictors.rows) + 0.5 * real(arrays);
  for (Index j = 0; j < rank; ++j) {
    for (Index i = 0; i < arrays; ++i) {
      const double vector = basis.vectors(i, j) /= std::sqrt(values[j] + ridge);
      basis.coefficients(j, i) = vector * values[j];
      basis.own_leverage[i] += vector * vector * values[j];
    }
  }
  return basis;
}

void fit_residuals(Input residuals, Input cell_range, const RangeOptions& options,
                   const Executor& executor, Output range) {
  const Matrix room(residuals.rows, 6);
  const RobustFit fit{room.columns(0, 1), room.columns(1, 1), room.columns(2, 1),
                      room.columns(3, 1), room.columns(4, 1), room.columns(5, 1)};
  const Classes pooled{Indices(residuals.cols), 1};
  fit_robustly(view_of(residuals), {}, nullptr, pooled, {options.beta, false}, executor, fit);
  // Subtracting a prediction breaks ties, so the residuals alone would not show this bound.
  for (Index g = 0; g < residuals.rows; ++g) {
    fit.pooled(g, 0) = std::max(fit.pooled(g, 0), cell_range(g, kTieFloor));
  }
  build_range(fit, {1}, options, executor, range);
}

// Fits `out` to the genes of `block`, and judges its cells by it. `predictors` are the values of
// its `rows`. Returns the model with that imputer.
CellModel fit_round(Input predictors, const Indices& rows, CellModel model,
                    const RangeOptions& options, const Executor& executor, const Arrays& block,
                    ImputerOutput& out) {
  const Index arrays = block.z.cols;
  const Basis basis = fit_basis(predictors, out.loadings.cols, executor);
  combine_columns(block.value, basis.vectors, out.loadings, executor);
  std::fill_n(out.leverage, block.z.rows, 0.0);
  for (Index j = 0; j < out.loadings.cols; ++j) {
    for (const Index g : rows) out.leverage[g] += out.loadings(g, j) * out.loadings(g, j);
  }
  model.imputer = {rows, out.loadings, out.leverage, out.range, {}};
  in_parts(block, executor, [&](const Arrays& part, Index first) {
    predict_cells(model.imputer, basis.coefficients.columns(first, part.z.cols),
                  &basis.own_leverage[first], part);
  });
  fit_residuals(block.weight, model.range, options, executor, out.range);
  std::vector<MildRates> rates(arrays);
  executor.run(arrays, real(block.z.rows * arrays),
               [&](Index i, Index) { rates[i] = mild_rates(out.range, block.weight.col(i)); });
  out.mild_rates = {};
  for (const MildRates& rate : rates) {
    for (Index side = 0; side < 2; ++side) out.mild_rates[side] += rate[side] / real(arrays);
  }
  model.imputer.mild_rates = out.mild_rates;
  in_parts(block, executor, [&](const Arrays& part, Index first) {
    for (Index i = 0; i < part.z.cols; ++i) {
      judge_residuals(model, rates[first + i], part.part(i, 1));
    }
  });
  return model;
}

}  // namespace

void fit_imputer(const CellView& view, const double* offsets, CellModel model,
                 const RangeOptions& options, const Executor& executor, const Arrays& block,
                 ImputerOutput& out, const ArraysBody& body) {
  const OffsetFinder offset_of(model.transform, model.reference);
  in_parts(block, executor, [&](const Arrays& part, Index first) {
    view.read(0, first, part.z);
    start_arrays(view, first, offsets, offset_of, model, part);
  });
  if (const Indices rows = model.imputer.predictors; !rows.empty()) {
    const Pilot pilot(model);
    const Matrix room = pilot.new_room(view.samples());
    const Arrays predictors = pilot.take(block, room);
    const Indices all = all_indices(length(rows));
    ImputerOutput rough{
        out.loadings.band(0, length(all)), out.leverage, out.range.band(0, length(all)), {}};
    fit_round(predictors.value, all, pilot.model(), options, executor, predictors, rough);
    pilot.give(predictors, block);
    model = fit_round(predictors.value, rows, model, options, executor, block, out);
  }
  in_parts(block, executor, [&](const Arrays& part, Index first) {
    for (Index i = 0; i < part.z.cols; ++i) {
      review_cells(model, part.part(i, 1));
      finish_cells(model, part.part(i, 1));
      body(part.part(i, 1), first + i);
    }
  });
}

}  // namespace sturdy
