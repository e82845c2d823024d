#pragma once

#include <functional>

#include "core/numeric/matrix.h"
#include "core/numeric/random.h"

namespace sturdy {

struct HhoOptions {
  Index hawks = 50;
  Index iterations = 100;
  // The search ends early once every hawk is this close to the prey, as a share of the box.
  double tolerance = 0;
};

struct HhoResult {
  Doubles best;
  double value = kInfinity;
  Index evaluations = 0;
  // The best value after each iteration.
  Doubles trace;
};

using Objective = std::function<double(const Doubles&)>;

// Minimises over a box by Harris Hawks optimisation (Boli and Wei 2024, eqs. 32-42).
HhoResult hho(const Objective& objective, const Doubles& lower, const Doubles& upper,
              const HhoOptions& options, Random random);

}  // namespace sturdy
