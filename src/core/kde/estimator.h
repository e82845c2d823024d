#pragma once

#include "core/kde/bandwidth.h"
#include "core/kde/reweight.h"

// The robust estimator. Its mass may lie on a sample's own points (density.h) or on a lattice
// (tables.h); these differ only in how they take sums of kernels.
namespace sturdy {

struct DensityOptions {
  bool adaptive = true;
  Loss loss = Loss::kHampel;
  Criterion criterion = Criterion::kCcv;
  // Multiplies the bandwidths that the search finds.
  double adjust = 1;
};

// Kernel sums at a bandwidth, over the points within `reach` bandwidths.
using SmootherAt = std::function<Smoother(const Doubles& bandwidth, double reach)>;

// Leaves the kernels' robust factors and weights in `out`.
void weigh_kernels(const Doubles& mass, Doubles bandwidth, const DensityOptions& options,
                   const SmootherAt& smoother_at, Reweighting& out);

}  // namespace sturdy
