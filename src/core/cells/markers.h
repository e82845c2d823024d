#pragma once

#include <cmath>

#include "core/numeric/matrix.h"

namespace sturdy {

// A gene whose far cells on one side are evidence for a class, not damage. In standard units.
struct Marker {
  Index gene;
  // -1 for low cells and 1 for high ones.
  double side;
  // A cell beyond this is clamped to it, and loses `fade` of its weight for each unit.
  double limit;
  double fade;
  // How sure the marker is, from 0 to 1.
  double share;

  // Gives back what cleaning took from the cell `z`.
  void restore(double z, double& value, double& weight) const {
    if (!(side * (z - value) > 0)) return;
    const double beyond = std::max(side * (z - limit), 0.0);
    const double back = share * std::max(1 - beyond * fade, 0.0);
    value = back * (beyond > 0 ? limit : z) + (1 - back) * value;
    weight = back + (1 - back) * weight;
  }
};

using Markers = std::vector<Marker>;

// Markers that can be found by their gene.
class GeneMarkers {
 public:
  GeneMarkers(const Markers& markers, Index genes) : by_gene_(genes) {
    for (const Marker& marker : markers) by_gene_[marker.gene].push_back(marker);
  }

  void restore(Index gene, double z, double& value, double& weight) const {
    for (const Marker& marker : by_gene_[gene]) marker.restore(z, value, weight);
  }

 private:
  std::vector<Markers> by_gene_;
};

// The Chernoff exponent for a share `observed` in `trials` draws at rate `expected`.
inline double binomial_evidence(double observed, double expected, double trials) {
  observed = std::min(observed, 1 - 1e-9);
  if (observed <= expected) return 0;
  return trials * (observed * std::log(observed / expected) +
                   (1 - observed) * std::log((1 - observed) / (1 - expected)));
}

}  // namespace sturdy
