#pragma once

#include <cstdint>

#include "core/numeric/matrix.h"

// MinGW misaligns spilled AVX registers, so Windows builds only the baseline.
#if defined(__x86_64__) && !defined(_WIN32)
#define STURDY_WIDE_LANES
#define STURDY_KERNEL(name) \
  (active_lanes() == 8 ? lanes8::name : active_lanes() == 4 ? lanes4::name : lanes2::name)
#else
#define STURDY_KERNEL(name) lanes2::name
#endif

namespace sturdy {

constexpr Index kMaxLanes = 8;

// Doubles per vector in the kernels that run: 8 for AVX-512, 4 for AVX2, otherwise 2.
int active_lanes();

// Uses the widest kernels that the processor has, up to `most` lanes.
void limit_lanes(int most);

}  // namespace sturdy
