#include "core/numeric/transform.h"

#include <cmath>

#define STURDY_LANE_CODE "core/numeric/transform_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {

void Transform::apply(double* cells, Index count, double offset, Index first_gene) const {
  const auto from_first = [&](const double* flags) {
    return flags != nullptr ? flags + first_gene : nullptr;
  };
  if (negate) std::transform(cells, cells + count, cells, std::negate<>());
  if (std::isnan(offset)) {
    std::fill_n(cells, count, kMissing);
  } else if (log) {
    STURDY_KERNEL(take_logs)
    (cells, count, std::exp2(-offset), pseudocount, from_first(shifted), from_first(logged));
  } else if (offset != 0) {
    STURDY_KERNEL(subtract)(cells, count, offset, from_first(shifted));
  }
}

double Transform::undo(double value, double offset, Index gene) const {
  if (!has_offset(gene)) offset = 0;
  if (negate) return -(value + offset);
  if (!log || (logged != nullptr && logged[gene] == 0)) return value + offset;
  return std::max(std::exp2(value) - pseudocount, 0.0) * std::exp2(offset);
}

void for_each_tile(const CellView& view, const Transform& transform, const double* offsets,
                   const Executor& executor, const TileBody& body) {
  const Index samples = view.samples();
  const Index width = samples > 2048 ? kMaxLanes : 3 * kMaxLanes;
  std::vector<Matrix> tiles(executor.threads());
  executor.run(blocks_of(view.genes(), width), view.cells(), [&](Index item, Index worker) {
    Matrix& tile = tiles[worker];
    if (tile.empty()) tile = Matrix(width, samples);
    const Index first = item * width;
    const Index genes = std::min(width, view.genes() - first);
    if (genes < width) tile.fill(kMissing);
    view.read(first, 0, tile.band(0, genes));
    if (transform.log || transform.negate || offsets != nullptr) {
      for (Index i = 0; i < samples; ++i) {
        transform.apply(tile.col(i), genes, offsets != nullptr ? offsets[i] : 0, first);
      }
    }
    body(tile.band(0, genes), first, worker);
  });
}

Index block_size(const CellView& view) {
  return std::min(view.samples(), view.genes() > 256 ? kMaxLanes : 8 * kMaxLanes);
}

void for_each_block(const CellView& view, const Executor& executor, const BlockBody& body) {
  const Index size = block_size(view);
  if (size == 0) return;
  std::vector<Matrix> buffers(executor.threads());
  executor.run(blocks_of(view.samples(), size), view.cells(), [&](Index item, Index worker) {
    Matrix& buffer = buffers[worker];
    // An odd number of cache lines, so that the columns do not compete for one place in cache.
    if (buffer.empty()) buffer = Matrix((blocks_of(view.genes(), kMaxLanes) | 1) * kMaxLanes, size);
    const Index first = item * size;
    const Output cells =
        buffer.band(0, view.genes()).columns(0, std::min(size, view.samples() - first));
    view.read(0, first, cells);
    body(cells, first, worker);
  });
}

}  // namespace sturdy
