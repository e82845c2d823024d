#include "core/numeric/stored_cells.h"

namespace sturdy {

void make_dense(const SparseView& view, const Executor& executor, Output out) {
  constexpr Index kLinesAtOnce = 64;
  const auto is_chosen = [](Index place) { return place >= 0; };
  const Indices& places = view.row_places;
  const Index low = std::find_if(places.begin(), places.end(), is_chosen) - places.begin();
  const Index high = places.rend() - std::find_if(places.rbegin(), places.rend(), is_chosen);
  const auto fill_lines = [&](Index item, Index) {
    // A first cell takes the rows that are not chosen, since a branch would be unpredictable.
    Doubles column(out.rows + 1);
    double* cells = column.data() + 1;
    for (Index j = item * kLinesAtOnce; j < std::min((item + 1) * kLinesAtOnce, out.cols); ++j) {
      const int* entry = view.rows + view.starts[view.lines[j]];
      const int* end = view.rows + view.starts[view.lines[j] + 1];
      // A search costs more than reading past a few rows.
      if (low > length(places) / 8) entry = std::lower_bound(entry, end, low);
      for (; entry != end && *entry < high; ++entry) {
        cells[places[*entry]] = view.values[entry - view.rows];
      }
      std::copy_n(cells, out.rows, out.col(j));
      std::fill_n(cells, out.rows, 0.0);
    }
  };
  executor.run(blocks_of(out.cols, kLinesAtOnce), real(out.rows * out.cols), fill_lines);
}

}  // namespace sturdy
