#include "core/cells/offsets.h"

#include <cmath>

#include "core/numeric/order_statistics.h"

#define STURDY_LANE_CODE "core/cells/offsets_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {

namespace {

// `reference` has a row for each of the `genes`.
double robust_shift(const double* cells, const Indices& genes, Input reference,
                    const Transform& transform, Doubles& scratch) {
  constexpr int kSteps = 4;
  scratch.resize(2 * genes.size());
  double* gaps = scratch.data();
  double* finite = gaps + reference.rows;
  for (Index r = 0; r < reference.rows; ++r) gaps[r] = cells[genes[r]];
  // Zeros say nothing about a ratio, so they are left out rather than given a pseudocount.
  Transform to_logs{transform.log, 0};
  to_logs.negate = transform.negate;
  to_logs.apply(gaps, reference.rows, 0);
  Index count = 0;
  for (Index r = 0; r < reference.rows; ++r) {
    const double gap = finite[count] = gaps[r] -= reference(r, kReferenceCentre);
    count += static_cast<Index>(std::isfinite(gap));
  }
  double offset = quantile(finite, count, 0.5);
  for (int step = 0; step < kSteps; ++step) {
    offset = STURDY_KERNEL(offset_step)(gaps, reference, offset);
  }
  return offset;
}

}  // namespace

OffsetFinder::OffsetFinder(const Transform& transform, Input reference)
    : transform_(transform), reference_(reference) {
  for (Index g = 0; g < reference.rows; ++g) {
    if (!(reference(g, kReferenceShare) > 0)) continue;
    all_.push_back(g);
    if (reference(g, kReferenceLead) > 0) leading_.push_back(g);
  }
  leading_rows_ = pick_rows(reference, leading_);
}

double OffsetFinder::operator()(const double* cells, Doubles& scratch) const {
  if (reference_.empty()) return 0;
  // An array that lacks most of the leading genes needs all that it has.
  const auto is_there = [&](Index g) { return std::isfinite(cells[g]); };
  const bool led = leading_.size() == all_.size() ||
                   4 * std::count_if(leading_.begin(), leading_.end(), is_there) > length(leading_);
  const double offset =
      led ? robust_shift(cells, leading_, leading_rows_, transform_, scratch)
          : robust_shift(cells, all_, pick_rows(reference_, all_), transform_, scratch);
  return std::isnan(offset) && transform_.optional_offset ? 0 : transform_.share * offset;
}

void array_offsets(const CellView& view, const Transform& transform, Input reference,
                   const Executor& executor, double* out) {
  const OffsetFinder offset_of(transform, reference);
  std::vector<Doubles> scratch(executor.threads());
  for_each_block(view, executor, [&](Input cells, Index first, Index worker) {
    for (Index i = 0; i < cells.cols; ++i) {
      out[first + i] = offset_of(cells.col(i), scratch[worker]);
    }
  });
}

}  // namespace sturdy
