// Compiles the header named by STURDY_LANE_CODE once per vector width, each in its own namespace.
// Target pragmas, unlike -m flags, keep wide instructions out of code that every processor runs.
// Include it once, after all other headers, and call the kernels through STURDY_KERNEL().

#include "core/numeric/dispatch.h"

#ifdef STURDY_WIDE_LANES
#include <immintrin.h>
#endif

// clang-format off
namespace sturdy { namespace { namespace lanes2 {
constexpr Index kLanes = 2;
#ifdef STURDY_WIDE_LANES
#define STURDY_INTRINSIC(name, ...) _mm_##name##_pd(__VA_ARGS__)
#endif
#include "core/numeric/lanes.h"
#undef STURDY_INTRINSIC
#include STURDY_LANE_CODE
}}}

#ifdef STURDY_WIDE_LANES
#ifdef __clang__
#pragma clang attribute push(__attribute__((target("avx2,fma"))), apply_to = function)
#else
#pragma GCC push_options
#pragma GCC target("avx2,fma")
#endif
namespace sturdy { namespace { namespace lanes4 {
constexpr Index kLanes = 4;
#define STURDY_INTRINSIC(name, ...) _mm256_##name##_pd(__VA_ARGS__)
#include "core/numeric/lanes.h"
#undef STURDY_INTRINSIC
#include STURDY_LANE_CODE
}}}

#ifdef __clang__
#pragma clang attribute pop
#pragma clang attribute push(__attribute__((target("avx2,fma,avx512f,avx512dq"))), apply_to = function)
#else
#pragma GCC target("avx2,fma,avx512f,avx512dq")
#endif
namespace sturdy { namespace { namespace lanes8 {
constexpr Index kLanes = 8;
// Without a mask, GCC 12 warns about its own header.
#define STURDY_INTRINSIC(name, ...) _mm512_maskz_##name##_pd(0xFF, __VA_ARGS__)
#include "core/numeric/lanes.h"
#undef STURDY_INTRINSIC
#include STURDY_LANE_CODE
}}}
#ifdef __clang__
#pragma clang attribute pop
#else
#pragma GCC pop_options
#endif
#endif
// clang-format on
