// Arithmetic on vectors of kLanes doubles. Included once per width by each_lane_width.h.

#ifndef STURDY_INLINE
#define STURDY_INLINE [[maybe_unused, gnu::always_inline]] inline
#endif

using Vec [[gnu::vector_size(kLanes * 8)]] = double;
using Bits [[gnu::vector_size(kLanes * 8)]] = std::uint64_t;
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  Vec lanes;
};

STURDY_INLINE Vec splat(double value) { return value - Vec{}; }
STURDY_INLINE Vec load(const double* from) {
  return reinterpret_cast<const Unaligned*>(from)->lanes;
}
STURDY_INLINE void store(double* to, Vec value) { reinterpret_cast<Unaligned*>(to)->lanes = value; }

// The forms with `left` stop at the end of an array that has that many cells to go.
STURDY_INLINE Vec load(const double* from, Index left, double fill = 0) {
  if (__builtin_expect(left >= kLanes, 1)) return load(from);
  double padded[kLanes];
  for (Index lane = 0; lane < kLanes; ++lane) padded[lane] = lane < left ? from[lane] : fill;
  return load(padded);
}
STURDY_INLINE void store(double* to, Vec value, Index left) {
  if (__builtin_expect(left >= kLanes, 1)) return store(to, value);
  double padded[kLanes];
  store(padded, value);
  for (Index lane = 0; lane < left; ++lane) to[lane] = padded[lane];
}

// min() and max() give `b` when either is NaN. Compilers often miss these three instructions.
#ifdef STURDY_INTRINSIC
STURDY_INLINE Vec min(Vec a, Vec b) { return STURDY_INTRINSIC(min, a, b); }
STURDY_INLINE Vec max(Vec a, Vec b) { return STURDY_INTRINSIC(max, a, b); }
STURDY_INLINE Vec root(Vec x) { return STURDY_INTRINSIC(sqrt, x); }
#else
STURDY_INLINE Vec min(Vec a, Vec b) { return a < b ? a : b; }
STURDY_INLINE Vec max(Vec a, Vec b) { return a > b ? a : b; }
STURDY_INLINE Vec root(Vec x) {
  for (Index lane = 0; lane < kLanes; ++lane) x[lane] = __builtin_sqrt(x[lane]);
  return x;
}
#endif
STURDY_INLINE Vec clamp(Vec x, double low, double high) {
  return min(max(x, splat(low)), splat(high));
}
STURDY_INLINE Vec abs(Vec x) {
  return reinterpret_cast<Vec>(reinterpret_cast<Bits>(x) & 0x7FFFFFFFFFFFFFFFU);
}
STURDY_INLINE Vec if_finite(Vec x, Vec yes, Vec no) { return abs(x) < kInfinity ? yes : no; }
STURDY_INLINE Vec is_finite(Vec x) { return if_finite(x, splat(1), Vec{}); }
STURDY_INLINE Vec is_below(Vec a, Vec b) { return a < b ? splat(1) : Vec{}; }
STURDY_INLINE Vec is_equal(Vec a, Vec b) { return a == b ? splat(1) : Vec{}; }

STURDY_INLINE double sum(Vec x) {
  double total = 0;
  for (Index lane = 0; lane < kLanes; ++lane) total += x[lane];
  return total;
}
STURDY_INLINE double lowest(Vec x) {
  double least = x[0];
  for (Index lane = 1; lane < kLanes; ++lane) least = x[lane] < least ? x[lane] : least;
  return least;
}

// exp(x) for x <= 0, within 1e-14. Below -700, and for NaN, it is 0.
STURDY_INLINE Vec exp_negative(Vec x) {
  constexpr double kRound = 0x1.8p52;
  const Vec bounded = max(x, splat(-700));
  const Vec shifted = bounded * 1.4426950408889634 + kRound;
  const Vec power = shifted - kRound;
  const Vec r = bounded - power * 0.6931471803691238 - power * 1.9082149292705877e-10;
  const Vec r2 = r * r;
  const Vec r4 = r2 * r2;
  const Vec low = (1 + r) + r2 * (1.0 / 2 + r * (1.0 / 6));
  const Vec middle = (1.0 / 24 + r * (1.0 / 120)) + r2 * (1.0 / 720 + r * (1.0 / 5040));
  const Vec high = (1.0 / 40320 + r * (1.0 / 362880)) + r2 * (1.0 / 3628800 + r * (1.0 / 39916800));
  const Vec series = low + r4 * (middle + r4 * high);
  const Bits scaled = reinterpret_cast<Bits>(series) + (reinterpret_cast<Bits>(shifted) << 52U);
  return x > -700 ? reinterpret_cast<Vec>(scaled) : Vec{};
}

// log2(x) for positive, finite x, from the series of atanh on a mantissa near 1.
STURDY_INLINE Vec log2_positive(Vec x) {
  constexpr std::uint64_t kRootHalf = 0x3FE6A09E667F3BCDU;
  const Bits moved = reinterpret_cast<Bits>(x) + (0x3FF0000000000000U - kRootHalf);
  const Vec power = reinterpret_cast<Vec>((moved >> 52U) | 0x4330000000000000U) - (0x1p52 + 1023);
  const Vec mantissa = reinterpret_cast<Vec>((moved & 0x000FFFFFFFFFFFFFU) + kRootHalf);
  const Vec t = (mantissa - 1) / (mantissa + 1);
  const Vec t2 = t * t;
  const Vec t4 = t2 * t2;
  const Vec low = (1 + t2 * (1.0 / 3)) + t4 * (1.0 / 5 + t2 * (1.0 / 7));
  const Vec high = (1.0 / 9 + t2 * (1.0 / 11)) + t4 * (1.0 / 13 + t2 * (1.0 / 15) + t4 / 17);
  return power + 2.8853900817779268 * t * (low + t4 * t4 * high);
}
