#include "core/cells/pilot.h"

namespace sturdy {

Pilot::Pilot(const CellModel& whole)
    : genes_(whole.imputer.predictors), whole_(length(genes_) == whole.range.rows) {
  const auto narrow_column = [&](const double* column) {
    return narrow({column, whole.range.rows, column != nullptr ? 1 : 0, 0}).data;
  };
  const Imputer& imputer = whole.imputer;
  model_.range = narrow(whole.range);
  model_.misfit_weight = narrow_column(whole.misfit_weight);
  model_.imputer = {{},
                    narrow(imputer.loadings),
                    narrow_column(imputer.leverage),
                    narrow(imputer.range),
                    imputer.mild_rates};
}

Input Pilot::narrow(Input table) {
  return whole_ ? table : tables_.emplace_back(pick_rows(table, genes_));
}

Matrix Pilot::new_room(Index arrays) const { return {whole_ ? 0 : length(genes_), 3 * arrays}; }

Arrays Pilot::take(const Arrays& block, Output room) const {
  if (whole_) return block;
  const Index arrays = block.z.cols;
  const Arrays own{room.columns(0, arrays), room.columns(arrays, arrays),
                   room.columns(2 * arrays, arrays), block.diagnostics};
  pick_rows(block.z, genes_, own.z);
  pick_rows(block.value, genes_, own.value);
  return own;
}

void Pilot::give(const Arrays& cleaned, const Arrays& block) const {
  for (Index i = 0; !whole_ && i < block.z.cols; ++i) {
    for (Index r = 0; r < length(genes_); ++r) block.value(genes_[r], i) = cleaned.value(r, i);
  }
}

}  // namespace sturdy
