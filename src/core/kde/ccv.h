#pragma once

#include "core/numeric/executor.h"

namespace sturdy {

// Eqs. 22, 24, 30 and their sum, eq. 31, of the ORKDE paper.
enum class Criterion { kCcv, kUcv, kBcv, kBootstrap };

// Unordered pairs of `points` points: their squared gaps, a column per dimension.
struct Pairs {
  Input squared_gaps;
  // How many pairs each row stands for; null for one each.
  const double* counts = nullptr;
  double points = 0;
};

// A criterion for a given number of points and dimensions, as a function of the bandwidth.
class CrossValidation {
 public:
  CrossValidation(Criterion criterion, double points, Index dimensions);

  double operator()(const Pairs& pairs, const double* bandwidth,
                    const Executor& executor = serial()) const;

  // Exact, in memory that grows only with the number of points, a row each.
  double exact(Input points, const double* bandwidth, const Executor& executor) const;

  // Each term is a power of t = exp(-s / 24), for the squared distance s in bandwidths.
  struct Terms {
    double constant = 0;
    double t3 = 0;
    double t4 = 0;
    double t6 = 0;
    double t12 = 0;
    double s_t12 = 0;
    double s2_t12 = 0;
  };

 private:
  Terms terms_;
};

constexpr Index kMaxDimensions = 20;

}  // namespace sturdy
