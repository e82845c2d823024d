#pragma once

#include "core/numeric/classes.h"
#include "core/numeric/executor.h"

// The beta-NBC as printed: one weight per sample. Data are genes by samples; missing cells,
// which the paper does not treat, drop out of every sum.
namespace sturdy {

struct Gaussians {
  // Genes by classes, and the pooled variance of each gene. A constant gene has 0, and is unused.
  Input mean;
  const double* variance;
};

// Eqs. 10-13. Returns the effective number of samples, (sum w)^2 / sum w^2, in each class.
Doubles estimate_published(Input x, const Classes& classes, double beta, const Executor& executor,
                           Output mean, double* variance);

// Squared Mahalanobis distances, samples by classes.
void published_distances(Input x, const Gaussians& model, Output out);

// Eqs. 20-21: replaces, in one sample, the cells that are far from its nearest class.
void repair_published(double* sample, const Gaussians& model);

// Each gene's log density under each class, genes by classes.
void published_terms(const double* sample, const Gaussians& model, Output out);

}  // namespace sturdy
