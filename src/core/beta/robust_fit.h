#pragma once

#include "core/numeric/classes.h"
#include "core/numeric/transform.h"

namespace sturdy {

// Minimum beta-divergence estimates with one weight per cell. Every member has a row per gene.
struct RobustFit {
  // A column per class. A class's scale is never below the pooled one.
  Output centre;
  Output scale;
  // One column each. A constant gene has a pooled scale of 0.
  Output pooled;
  // The least scale that covers the other cells, where many tie; otherwise 0.
  Output floor;
  // Cells that are not missing, and those of them more than 4 scales from their class.
  Output present;
  Output far;
};

struct RobustOptions {
  double beta;
  // Whether to iterate to the estimates themselves. One step is enough to find outlying cells.
  bool converge;
};

void fit_robustly(const CellView& view, const Transform& transform, const double* offsets,
                  const Classes& classes, const RobustOptions& options, const Executor& executor,
                  const RobustFit& out);

}  // namespace sturdy
