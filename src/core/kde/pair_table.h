#pragma once

#include "core/kde/ccv.h"

namespace sturdy {

// The pairs of weighted points, for bandwidths between two bounds. In one or two dimensions
// their squared gaps are binned on a log scale, so an evaluation costs the same for any sample.
class PairTable {
 public:
  // `points` has a row each, sorted by the first column.
  PairTable(Input points, const Doubles& mass, const Doubles& lower, const Doubles& upper);

  Pairs pairs(double points) const {
    return {gaps_.band(0, length(counts_)), counts_.data(), points};
  }

 private:
  void list(Input points, const Doubles& mass, double reach);
  void bin(Input points, const Doubles& mass, const Doubles& lower, const Doubles& upper);

  Matrix gaps_;
  Doubles counts_;
};

}  // namespace sturdy
