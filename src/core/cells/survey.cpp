#include "core/cells/survey.h"

#include <cmath>

#define STURDY_LANE_CODE "core/cells/survey_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {

void survey_genes(const CellView& view, double large, const Executor& executor, Output out) {
  for_each_tile(view, {}, nullptr, executor, [&](Input tile, Index first, Index) {
    STURDY_KERNEL(survey_tile)(tile, large, out.band(first, tile.rows));
  });
}

Doubles content_keys(const CellView& view, const Executor& executor) {
  std::vector<Matrix> sums(executor.threads());
  for (Matrix& own : sums) own = Matrix(kMaxLanes, view.samples(), 0);
  for_each_tile(view, {}, nullptr, executor, [&](Input tile, Index, Index worker) {
    STURDY_KERNEL(add_keys)(tile, sums[worker]);
  });
  Doubles keys(view.samples());
  for (const Matrix& own : sums) {
    for (Index i = 0; i < own.cols; ++i) {
      for (Index lane = 0; lane < kMaxLanes; ++lane) keys[i] += own(lane, i);
    }
  }
  return keys;
}

}  // namespace sturdy
