#include "core/train/class_moments.h"

#define STURDY_LANE_CODE "core/train/class_moments_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {

void class_moments(const CellView& view, const Transform& transform, const double* offsets,
                   const Classes& classes, Input bounds, const Executor& executor,
                   const Moments& out) {
  const std::vector<Indices> members = classes.members();
  for_each_tile(view, transform, offsets, executor, [&](Input tile, Index first, Index) {
    for (Index k = 0; k < classes.count; ++k) {
      STURDY_KERNEL(tile_moments)(tile, first, members[k], k, bounds, out);
    }
  });
}

}  // namespace sturdy
