#pragma once

#include "core/cells/signature.h"

namespace sturdy {

// An array's far cells, each as twice its gene, plus 1 if it is high.
using FarCells = std::vector<int>;

FarCells far_cells(const double* z, Index genes);

struct Bicluster {
  Indices samples;
  FarCells cells;
  // In nats, over what it takes to name the samples and genes.
  double evidence = 0;
};

// The sets of three or more arrays that share far cells beyond chance, the clearest first.
std::vector<Bicluster> find_biclusters(std::vector<FarCells> arrays, Index genes, Index most);

// From the cells `z` of a bicluster's arrays: every gene in which they lean one way.
Subgroup describe_subgroup(Input z, const FarCells& shared);

}  // namespace sturdy
