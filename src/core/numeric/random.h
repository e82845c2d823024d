#pragma once

#include <cmath>
#include <cstdint>

#include "core/numeric/matrix.h"

namespace sturdy {

// The finaliser of SplitMix64.
constexpr std::uint64_t scramble(std::uint64_t x) {
  x = (x ^ (x >> 30U)) * 0xBF58476D1CE4E5B9U;
  x = (x ^ (x >> 27U)) * 0x94D049BB133111EBU;
  return x ^ (x >> 31U);
}

// A stream that is the same on every platform, unlike the distributions of <random>,
// and free to start, since every bandwidth search starts one.
class Random {
 public:
  explicit Random(std::uint64_t seed = 0) : state_(seed) {}

  double uniform() {
    state_ += 0x9E3779B97F4A7C15U;
    return (real(static_cast<Index>(scramble(state_) >> 12U)) + 0.5) * 0x1p-52;
  }
  Index below(Index count) { return static_cast<Index>(uniform() * real(count)); }

  // Mantegna's Levy step with index 1.5: sigma u / |v|^(2/3), for standard normal u and v.
  double levy() {
    constexpr double kSigma = 0.6965745025576967;
    const double radius = std::sqrt(-2 * std::log(uniform()));
    const double angle = 2 * kPi * uniform();
    const double v = radius * std::sin(angle);
    return kSigma * radius * std::cos(angle) / std::cbrt(v * v);
  }

 private:
  std::uint64_t state_;
};

}  // namespace sturdy
