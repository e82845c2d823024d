#include "core/beta/robust_fit.h"

#include <cmath>

namespace sturdy {
constexpr Index kClassState = 80;
}

#define STURDY_LANE_CODE "core/beta/robust_fit_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {

void fit_robustly(const CellView& view, const Transform& transform, const double* offsets,
                  const Classes& classes, const RobustOptions& options, const Executor& executor,
                  const RobustFit& out) {
  const std::vector<Indices> members = classes.members();
  const Index room = 2 * view.samples() * kMaxLanes + classes.count * kClassState;
  std::vector<Matrix> scratch(executor.threads());
  for_each_tile(view, transform, offsets, executor, [&](Input tile, Index first, Index worker) {
    if (scratch[worker].empty()) scratch[worker] = Matrix(room, 1);
    STURDY_KERNEL(fit_tile)(tile, first, members, options, scratch[worker].data, out);
  });
}

}  // namespace sturdy
