#pragma once

#include "core/beta/robust_fit.h"

namespace sturdy {

// A range table has a row per gene and says where cells of any class are expected.
// Columns after the first two are in standard units, z = (x - centre) * precision.
enum RangeColumn {
  kCentre,
  // NaN for a constant gene, whose cells then count as missing.
  kPrecision,
  // The centres of the classes that reach lowest and highest, and 1 / their scales.
  kLow,
  kHigh,
  kLowPrecision,
  kHighPrecision,
  // The least within-class SD that ties allow.
  kTieFloor,
  // The median within-class SD of the genes in like units; 0 where there are none.
  kTypical,
  kRangeColumns
};

constexpr double kDefaultBeta = 0.2;

// A cell's weight fades between these distances from the range, in the scale of that side.
// At the default beta they are where its beta-weight is 0.41 and 0.13.
constexpr double kFadeFrom = 3;
constexpr double kFadeTo = 4.5;

// The value that lies `distance` scales below the range, for `side` -1, or above it, for 1.
inline double range_edge(Input range, Index gene, double side, double distance) {
  return side > 0 ? range(gene, kHigh) + distance / range(gene, kHighPrecision)
                  : range(gene, kLow) - distance / range(gene, kLowPrecision);
}

// A gene's variance borrows this many samples' worth from the typical one.
constexpr double kModeration = 6;

struct RangeOptions {
  // Below the default, a weight falls more slowly, and the range widens to match.
  double beta = kDefaultBeta;
  // How far genes are taken to share their units, from 0 to 1, unless their scale says otherwise.
  double alike = 1;
};

void build_range(const RobustFit& fit, const Doubles& class_shares, const RangeOptions& options,
                 const Executor& executor, Output out);

}  // namespace sturdy
