#pragma once

#include "core/numeric/matrix.h"

namespace sturdy {

// Where a sample lies along one axis, from its quartiles.
struct Axis {
  double centre = 0;
  // SDs implied by the narrower and the wider side of the median. They differ when the
  // sample is skewed or has distant modes.
  double narrow = 1;
  double wide = 1;
};

// The distinct points of a sample in sorted order, or for a large sample the means of small cells.
struct Support {
  // A row each, as (x - centre) / narrow, so that no later step meets the data's units.
  Matrix points;
  Doubles mass;
  // Whether all of a point's mass lies exactly on it.
  std::vector<bool> exact;
  // The point that each sample went to.
  Indices of_sample;
  std::vector<Axis> axes;
};

// Samples up to this size are not binned.
constexpr Index kExactPoints = 5000;

// `x` has a row per sample and no missing cells.
Support support_of(Input x);

// The normal-reference bandwidth, in SDs.
double reference_bandwidth(double points, Index dimensions);

}  // namespace sturdy
