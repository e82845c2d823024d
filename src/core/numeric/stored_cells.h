#pragma once

#include "core/numeric/cell_view.h"
#include "core/numeric/executor.h"

namespace sturdy {

// Chosen samples and genes of a column-compressed matrix.
struct SparseView {
  const int* starts;
  const int* rows;
  const double* values;
  // The chosen columns, and the place of each row among the chosen ones, or -1.
  Indices lines;
  Indices row_places;
  bool lines_are_genes;
};

// Calls `visit(place, value)` for each cell of a line that is stored, so zeros may be left out.
template <typename Visit>
void for_each_stored(const SparseView& view, Index line, Visit visit) {
  const Index* places = view.row_places.data();
  const Index end = view.starts[view.lines[line] + 1];
  for (Index entry = view.starts[view.lines[line]]; entry < end; ++entry) {
    const Index place = places[view.rows[entry]];
    if (place >= 0) visit(place, view.values[entry]);
  }
}

template <typename Visit>
void for_each_stored(const CellView& view, Index line, Visit visit) {
  const Index count = length(view.positions);
  const Matrix cells = view.lines_are_genes ? Matrix(1, count) : Matrix(count, 1);
  view.read(view.lines_are_genes ? line : 0, view.lines_are_genes ? 0 : line, cells);
  for (Index place = 0; place < count; ++place) visit(place, cells.data[place]);
}

// Fills `out`, which has a column for each line.
void make_dense(const SparseView& view, const Executor& executor, Output out);

}  // namespace sturdy
