#pragma once

#include "core/numeric/classes.h"
#include "core/numeric/transform.h"

namespace sturdy {

// Genes by classes.
struct Moments {
  Output count;
  // NaN where a class has no cell.
  Output mean;
  Output squares;
};

// Plain moments of the cells that lie within each gene's `bounds`, a low and a high column.
// Unlike a robust centre, a mean moves in step with the mix of classes.
void class_moments(const CellView& view, const Transform& transform, const double* offsets,
                   const Classes& classes, Input bounds, const Executor& executor,
                   const Moments& out);

}  // namespace sturdy
