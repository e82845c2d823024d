#include "core/kde/estimator.h"

namespace sturdy {

void weigh_kernels(const Doubles& mass, Doubles bandwidth, const DensityOptions& options,
                   const SmootherAt& smoother_at, Reweighting& out) {
  if (options.loss == Loss::kNone) {
    out.factors.assign(mass.size(), 1);
    out.weights = mass;
  } else if (options.adaptive) {
    // A wider kernel gives a steadier density to judge by, and lets tails lean on the body.
    for (double& width : bandwidth) width *= 2;
    reweight_adaptive(mass, options.loss, length(bandwidth), smoother_at(bandwidth, 5), out);
  } else {
    // The published form needs its sums to 1e-15; the adaptive one only to 1e-5.
    reweight_published(mass, options.loss, smoother_at(bandwidth, 8.5), out);
  }
}

}  // namespace sturdy
