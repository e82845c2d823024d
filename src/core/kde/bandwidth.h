#pragma once

#include "core/kde/ccv.h"
#include "core/kde/support.h"
#include "core/optim/hho.h"

namespace sturdy {

// On tied values the criteria fall without bound as the bandwidth shrinks, so there it is held
// at the data's resolution and at a share of the normal reference.
inline double least_tied_bandwidth(double reference, double resolution) {
  return std::max(reference / 3, 0.6 * resolution);
}

// The minimum lies above the reference only by chance, which matters little once data are binned.
inline double most_bandwidth(double reference, double least, bool binned) {
  return std::max((binned ? 2 : 4) * reference, 2 * least);
}

// Minimises a criterion by HHO over log bandwidths. Every search uses the same random stream.
HhoResult search_bandwidth(const Pairs& pairs, Criterion criterion, const Doubles& lower,
                           const Doubles& upper, const HhoOptions& options,
                           const Executor& executor);

// The bandwidths for a sample, in its support's units. Each support point counts `factor` times.
HhoResult bandwidth_of(Input x, const Support& support, const Doubles& factor, Criterion criterion,
                       const Executor& executor);

}  // namespace sturdy
