#include "core/kde/ccv.h"

#include <array>
#include <cmath>
#include <numeric>

#define STURDY_LANE_CODE "core/kde/ccv_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {
namespace {

double per_volume(double value, const double* bandwidth, Index dimensions) {
  for (Index j = 0; j < dimensions; ++j) value /= bandwidth[j];
  return value;
}

}  // namespace

CrossValidation::CrossValidation(Criterion criterion, double points, Index dimensions) {
  const double n = points;
  const double d = real(dimensions);
  const double roughness = std::pow(4 * kPi, -d / 2);
  const double root2 = std::exp2(d / 2);
  // The paper's double sums count each pair twice.
  const double pair = 2 * roughness / (n * n);
  const auto has = [&](Criterion part) {
    return criterion == part || criterion == Criterion::kCcv;
  };
  if (has(Criterion::kUcv)) {
    terms_.constant += roughness / n;
    terms_.t6 += pair;
    terms_.t12 -= pair * 2 * root2;
  }
  if (has(Criterion::kBcv)) {
    const double factor = 2 * roughness * root2 / (4 * n * (n - 1));
    terms_.constant += roughness / n;
    terms_.t12 += factor * (d * d + 2 * d);
    terms_.s_t12 -= factor * (2 * d + 4);
    terms_.s2_t12 += factor;
  }
  if (has(Criterion::kBootstrap)) {
    terms_.constant += roughness / n;
    terms_.t3 += pair * (n - 1) / (root2 * n);
    terms_.t4 -= pair * 2 * root2 * std::pow(3, -d / 2);
    terms_.t6 += pair;
  }
}

double CrossValidation::operator()(const Pairs& pairs, const double* bandwidth,
                                   const Executor& executor) const {
  constexpr Index kPart = 32768;
  const Input gaps = pairs.squared_gaps;
  std::array<double, kMaxDimensions> precision;
  for (Index j = 0; j < gaps.cols; ++j) precision[j] = 1 / (bandwidth[j] * bandwidth[j]);
  const auto sum_part = [&](Index first) {
    return STURDY_KERNEL(sum_pairs)(gaps.band(first, std::min(kPart, gaps.rows - first)),
                                    pairs.counts != nullptr ? pairs.counts + first : nullptr,
                                    precision.data(), terms_);
  };
  if (gaps.rows <= kPart) return per_volume(terms_.constant + sum_part(0), bandwidth, gaps.cols);
  Doubles sums(blocks_of(gaps.rows, kPart));
  executor.run(length(sums), real(gaps.rows),
               [&](Index part, Index) { sums[part] = sum_part(part * kPart); });
  return per_volume(std::accumulate(sums.begin(), sums.end(), terms_.constant), bandwidth,
                    gaps.cols);
}

double CrossValidation::exact(Input points, const double* bandwidth,
                              const Executor& executor) const {
  Doubles sums(points.rows);
  executor.run(points.rows, real(points.rows) * real(points.rows) / 2, [&](Index i, Index) {
    sums[i] = STURDY_KERNEL(sum_row)(points, i, bandwidth, terms_);
  });
  return per_volume(std::accumulate(sums.begin(), sums.end(), terms_.constant), bandwidth,
                    points.cols);
}

}  // namespace sturdy
