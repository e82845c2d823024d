#pragma once

#include "core/cells/cell_model.h"

namespace sturdy {

// A cell that cleaning changed: as it was before, and the weight that it has now.
struct MovedCell {
  Index gene;
  double z;
  double weight;
};

// Finished cells, genes by arrays. Most are as they were and have their whole weight, so only
// the others are listed, in the order of their genes.
struct HeldCells {
  HeldCells(Index genes, Index arrays) : value(genes, arrays), moved(arrays) {}

  // Takes the given `rows` of one array.
  void store(Index sample, const Arrays& array, const Indices& rows) {
    std::vector<MovedCell> own;
    double* to = value.col(sample);
    for (Index r = 0; r < value.rows; ++r) {
      const double z = array.z.data[rows[r]];
      const double weight = array.weight.data[rows[r]];
      to[r] = array.value.data[rows[r]];
      if (z != to[r] || weight != 1) own.push_back({r, z, weight});
    }
    moved[sample].assign(own.begin(), own.end());
  }

  // One array in full, in the first two columns of `room`.
  Arrays expand(Index sample, Output room) const {
    const Arrays array{room.columns(0, 1), value.columns(sample, 1), room.columns(1, 1), {}};
    array.z.assign(array.value);
    array.weight.fill(1);
    for (const MovedCell& cell : moved[sample]) {
      array.z(cell.gene, 0) = cell.z;
      array.weight(cell.gene, 0) = cell.weight;
    }
    return array;
  }

  Matrix value;
  std::vector<std::vector<MovedCell>> moved;
};

}  // namespace sturdy
