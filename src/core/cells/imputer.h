#pragma once

#include "core/cells/cell_model.h"

namespace sturdy {

// Room for an Imputer; the loadings' width is its rank.
struct ImputerOutput {
  Output loadings;
  double* leverage;
  Output range;
  MildRates mild_rates;
};

// Learns an imputer on the predictors of `model` from `view`, without labels. Each array is cleaned
// as if it had been left out, in `block`, and handed to `body` when it is finished. Without
// predictors, `out` is left unset.
void fit_imputer(const CellView& view, const double* offsets, CellModel model,
                 const RangeOptions& options, const Executor& executor, const Arrays& block,
                 ImputerOutput& out, const ArraysBody& body);

}  // namespace sturdy
