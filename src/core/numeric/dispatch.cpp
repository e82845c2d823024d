#include "core/numeric/dispatch.h"

namespace sturdy {
namespace {

int widest_lanes([[maybe_unused]] int most) noexcept {
#ifdef STURDY_WIDE_LANES
  __builtin_cpu_init();
  if (most >= 8 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq")) {
    return 8;
  }
  if (most >= 4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) return 4;
#endif
  return 2;
}

int lanes_in_use = widest_lanes(kMaxLanes);

}  // namespace

int active_lanes() { return lanes_in_use; }

void limit_lanes(int most) { lanes_in_use = widest_lanes(most); }

}  // namespace sturdy
