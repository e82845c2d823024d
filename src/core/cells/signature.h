#pragma once

#include <cmath>

#include "core/numeric/matrix.h"

namespace sturdy {

// A gene in which some samples stand apart from the others, in standard units.
struct SignatureGene {
  Index gene;
  double mean;
  // From the others to `mean`.
  double gap;
  double weight;
};

using Signature = std::vector<SignatureGene>;

// The share of a signature that an array lacks: near 0 for its own samples and 1 for the others.
// NaN if the array has none of its genes.
inline double shortfall(const Signature& signature, const double* z) {
  double lacking = 0;
  double total = 0;
  for (const SignatureGene& own : signature) {
    const double share = (own.mean - z[own.gene]) / own.gap;
    // A cell that is like neither is missing or damaged.
    if (!(std::abs(share - 0.5) < 3)) continue;
    lacking += own.weight * std::clamp(share, -0.25, 1.25);
    total += own.weight;
  }
  return total > 0 ? lacking / total : kMissing;
}

// A few samples whose cells are far together. An array that has most of its `signature` belongs to
// it, and is believed in each of its `genes` as far as that gene's limit.
struct Subgroup {
  Signature signature;
  Indices genes;
  Doubles limits;
};

}  // namespace sturdy
