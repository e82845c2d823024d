#pragma once

#include "core/numeric/transform.h"

namespace sturdy {

// What arrays are aligned to, a row per gene. Genes with no share take no part. Those that lead
// are enough for the robust offset, since cleaning removes what it leaves over all genes.
enum ReferenceColumn {
  kReferenceCentre,
  kReferencePrecision,
  kReferenceShare,
  kReferenceLead,
  kReferenceColumns
};

class OffsetFinder {
 public:
  OffsetFinder(const Transform& transform, Input reference);

  // The robust shift of one raw array from the reference, or its log2 size factor when the
  // transform takes logs. NaN when it has no reference cell, and needs one; 0 without a reference.
  double operator()(const double* cells, Doubles& scratch) const;

 private:
  Transform transform_;
  Input reference_;
  Indices all_;
  // The leading genes, and their rows of the reference.
  Indices leading_;
  Matrix leading_rows_;
};

void array_offsets(const CellView& view, const Transform& transform, Input reference,
                   const Executor& executor, double* out);

}  // namespace sturdy
