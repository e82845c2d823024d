#pragma once

#include "core/kde/estimator.h"

namespace sturdy {

// Eq. 6 with Gaussian product kernels: a point in each row, with weights that sum to 1.
struct Density {
  Input points;
  const double* weights;
  const double* bandwidth;
};

struct DensityFit {
  Matrix points;
  Doubles weights;
  Doubles bandwidth;
  Doubles sample_weights;
  // The share of its weight that each point kept.
  Doubles factors;
  // The criterion after each iteration of the last search.
  Doubles trace;
};

// `x` has a row per sample and no missing cells. An empty `bandwidth` is searched for.
DensityFit fit_density(Input x, const Doubles& bandwidth, const DensityOptions& options,
                       const Executor& executor);

// The chosen columns of a features by samples matrix that have no missing cell, a row each.
Matrix complete_samples(Input x, const Indices& samples);

// Exact, and finite however far the point lies. Its missing coordinates are integrated out.
double log_density(const Density& density, const double* point, Index step, Doubles& scratch);

}  // namespace sturdy
