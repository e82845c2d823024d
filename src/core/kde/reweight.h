#pragma once

#include <functional>

#include "core/numeric/matrix.h"

namespace sturdy {

enum class Loss { kHampel, kHuber, kNone };

// Gives sum_j weights[j] K(x_i, x_j) at every point, for a kernel with K(x, x) = 1.
// `sums` comes in as the last call left it.
using Smoother = std::function<void(const Doubles& weights, Doubles& sums)>;

// The state of the kernelised reweighting iteration, with an entry for each point.
struct Reweighting {
  // From 0 to 1; the point's mass times that; and the smoother's sums for those weights.
  Doubles factors;
  Doubles weights;
  Doubles sums;

  void start(const Doubles& mass, const Smoother& smooth) {
    factors.assign(mass.size(), 1);
    weights = mass;
    sums.resize(mass.size());
    smooth(weights, sums);
  }
};

// Algorithm 4.2, with cut-offs at the quartiles of the distances in the kernel space.
void reweight_published(const Doubles& mass, Loss loss, const Smoother& smooth, Reweighting& out);

// That distance falls as the density at a point rises, so here the cut-offs are set by density:
// only points where the others put almost none lose weight, however few or many they are.
void reweight_adaptive(const Doubles& mass, Loss loss, Index dimensions, const Smoother& smooth,
                       Reweighting& out);

}  // namespace sturdy
