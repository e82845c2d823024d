#include "core/kde/reweight.h"

#include <cmath>
#include <numeric>

#include "core/numeric/order_statistics.h"

#define STURDY_LANE_CODE "core/kde/reweight_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {
namespace {

constexpr int kMaxSteps = 100;

// psi(d) / d for eqs. 12 and 13.
double loss_factor(double distance, Loss loss, const Doubles& quartiles) {
  const double bend = loss == Loss::kHuber ? quartiles[2] : quartiles[0];
  // The margin keeps rounding from splitting points that are equally far.
  if (distance <= bend * (1 + 1e-12)) return 1;
  if (loss == Loss::kHuber || distance <= quartiles[1] * (1 + 1e-12)) return bend / distance;
  if (distance >= quartiles[2]) return 0;
  return bend / distance * (quartiles[2] - distance) / (quartiles[2] - quartiles[1]);
}

}  // namespace

void reweight_published(const Doubles& mass, Loss loss, const Smoother& smooth, Reweighting& out) {
  out.start(mass, smooth);
  Doubles distances(mass.size());
  double moved = 1;
  for (int step = 0; step < kMaxSteps && moved > 1e-9; ++step) {
    const double total = std::accumulate(out.weights.begin(), out.weights.end(), 0.0);
    const double norm =
        std::inner_product(out.weights.begin(), out.weights.end(), out.sums.begin(), 0.0);
    // Eqs. 7 and 8.
    for (Index i = 0; i < length(mass); ++i) {
      distances[i] = std::sqrt(std::max(1 - 2 * out.sums[i] / total + norm / (total * total), 0.0));
    }
    const Doubles quartiles = weighted_quantiles(distances, mass, {0.25, 0.5, 0.75});
    moved = 0;
    for (Index i = 0; i < length(mass); ++i) {
      const double factor = loss_factor(distances[i], loss, quartiles);
      moved = std::max(moved, std::abs(factor - out.factors[i]));
      out.factors[i] = factor;
      out.weights[i] = mass[i] * factor;
    }
    smooth(out.weights, out.sums);
  }
}

void reweight_adaptive(const Doubles& mass, Loss loss, Index dimensions, const Smoother& smooth,
                       Reweighting& out) {
  constexpr double kTolerance = 0.01;
  out.start(mass, smooth);
  // Each point adds 1 to its own sum.
  const double typical = weighted_quantiles(out.sums, mass, {0.5})[0] - 1;
  if (!(typical > 1e-6)) return;
  // A strict round clears diffuse regions, which then have nothing to regrow from. A lenient one
  // gives the tails back to whatever survived. Each is the share of the median for full weight.
  for (const double share : {0.15, 0.08}) {
    // Real tails thin out faster in more dimensions.
    const double full = typical * std::pow(share, std::sqrt(real(dimensions)));
    const double none = loss == Loss::kHampel ? 0.4 * full : 0;
    double moved = 1;
    for (int step = 0; step < kMaxSteps && moved > kTolerance; ++step) {
      moved = STURDY_KERNEL(ramp_factors)(out.sums.data(), mass.data(), length(mass), none, full,
                                          out.factors.data(), out.weights.data());
      if (moved > 0) smooth(out.weights, out.sums);
    }
  }
}

}  // namespace sturdy
