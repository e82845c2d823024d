#pragma once

#include "core/kde/estimator.h"
#include "core/numeric/classes.h"

// Robust kernel densities of many genes, each tabulated on a lattice that its classes share.
// Binning makes the model's size, and the cost of a search, independent of the number of samples.
namespace sturdy {

// Rows of `lattice`, which has a column per gene.
enum LatticeRow { kFirstNode, kStep, kLatticeRows };

struct DensityTables {
  Input lattice;
  // A column per gene: the classes' log densities, node after node. Scores are less their mean.
  Input values;

  // Adds one gene's evidence in each array to `out`, arrays by classes. `value` is cell times
  // weight.
  void add_scores(Index table, Input value, Input weight, Output out) const;
};

struct TableOptions {
  DensityOptions density;
  // Classes by genes; a NaN is searched for. Filled with the bandwidths in use.
  Output bandwidth;
};

// `value` and `weight` are genes by arrays. `signal` gets how far each gene's classes differ.
void fit_tables(Input value, Input weight, const Classes& classes, Input lattice,
                const TableOptions& options, const Executor& executor, Output values,
                double* signal);

}  // namespace sturdy
