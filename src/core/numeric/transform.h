#pragma once

#include <functional>

#include "core/numeric/cell_view.h"
#include "core/numeric/executor.h"

namespace sturdy {

// Takes an array to the scale of the model: x - offset, or log2(x / 2^offset + pseudocount).
// With no pseudocount, a zero has no log and becomes missing.
struct Transform {
  bool log = false;
  double pseudocount = 0;
  // 1 for each gene that is logged, or that the offset applies to, and 0 for the others.
  // Null if all are.
  const double* logged = nullptr;
  const double* shifted = nullptr;
  // How much of an array's estimated offset is removed, and whether one without any counts as 0.
  double share = 1;
  bool optional_offset = false;
  // Cycle thresholds fall as expression rises, so they are negated first.
  bool negate = false;

  bool has_offset(Index gene) const { return shifted == nullptr || shifted[gene] > 0; }
  void apply(double* cells, Index count, double offset, Index first_gene = 0) const;
  double undo(double value, double offset, Index gene) const;
};

// Hands out the transformed cells a few genes at a time: `tile` is genes by samples, and its
// columns are padded with missing cells to whole vectors. `offsets` may be null.
using TileBody = std::function<void(Input tile, Index first_gene, Index worker)>;
void for_each_tile(const CellView& view, const Transform& transform, const double* offsets,
                   const Executor& executor, const TileBody& body);

// Hands out the raw cells a few arrays at a time, genes by arrays, for `body` to overwrite.
using BlockBody = std::function<void(Output cells, Index first_array, Index worker)>;
void for_each_block(const CellView& view, const Executor& executor, const BlockBody& body);

// The most arrays in such a block: a cache line of each gene, and more where arrays are short.
Index block_size(const CellView& view);

}  // namespace sturdy
