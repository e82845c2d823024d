#include "core/numeric/cell_view.h"

#include <array>
#include <cstring>

namespace sturdy {
namespace {

double as_cell(double value) { return value; }
double as_cell(int value) { return value == std::numeric_limits<int>::min() ? kMissing : value; }

template <typename T>
void gather(const T* from, const Index* positions, Index count, double* to, Index step) {
  for (Index i = 0; i < count; ++i) {
    to[i * step] = positions[i] < 0 ? kMissing : as_cell(from[positions[i]]);
  }
}

void read_line(const Line& line, const Index* positions, Index count, double* to, Index step) {
  if (line.doubles != nullptr) {
    gather(line.doubles, positions, count, to, step);
  } else if (line.integers != nullptr) {
    gather(line.integers, positions, count, to, step);
  } else {
    for (Index i = 0; i < count; ++i) to[i * step] = kMissing;
  }
}

// The usual case, four lines of doubles, is turned on its side with wide stores.
void interleave(const Line* lines, const Index* positions, Index count, double* to, Index step) {
  const double* a = lines[0].doubles;
  const double* b = lines[1].doubles;
  const double* c = lines[2].doubles;
  const double* d = lines[3].doubles;
  for (Index i = 0; i < count; ++i) {
    const Index at = positions[i];
    const std::array<double, 4> row{a[at], b[at], c[at], d[at]};
    std::memcpy(to + i * step, row.data(), sizeof row);
  }
}

}  // namespace

void CellView::read(Index first_gene, Index first_sample, Output out) const {
  constexpr Index kLookAhead = 32;
  const Line* chosen = lines.data() + (lines_are_genes ? first_gene : first_sample);
  const Index* along = positions.data() + (lines_are_genes ? first_sample : first_gene);
  const Index line_count = lines_are_genes ? out.rows : out.cols;
  const Index count = lines_are_genes ? out.cols : out.rows;
  if (count == 0) return;
  const Index start = std::max<Index>(along[0], 0);
  const auto is_gap = [](Index a, Index b) { return b != a + 1; };
  const bool complete = *std::min_element(along, along + count) >= 0;
  const bool unbroken = std::adjacent_find(along, along + count, is_gap) == along + count;
  const auto has_doubles = [](const Line& line) { return line.doubles != nullptr; };
  for (Index first = 0; first < line_count; first += 4) {
    const Index last = std::min(first + 4, line_count);
    // A short read of each line jumps through memory faster than the processor can guess.
    for (Index l = first + kLookAhead; l < std::min(last + kLookAhead, line_count); ++l) {
      if (!has_doubles(chosen[l])) continue;
      __builtin_prefetch(chosen[l].doubles + start, 0, 2);
      __builtin_prefetch(chosen[l].doubles + std::max<Index>(along[count - 1], 0), 0, 2);
    }
    const bool plain = complete && std::all_of(chosen + first, chosen + last, has_doubles);
    if (plain && lines_are_genes && last - first == 4) {
      interleave(chosen + first, along, count, out.data + first, out.stride);
      continue;
    }
    for (Index l = first; l < last; ++l) {
      if (lines_are_genes) {
        read_line(chosen[l], along, count, out.data + l, out.stride);
      } else if (plain && unbroken) {
        std::copy_n(chosen[l].doubles + start, count, out.col(l));
      } else {
        read_line(chosen[l], along, count, out.col(l), 1);
      }
    }
  }
}

CellView view_of(Input x) {
  CellView view{std::vector<Line>(x.cols), all_indices(x.rows), false};
  for (Index j = 0; j < x.cols; ++j) view.lines[j].doubles = x.col(j);
  return view;
}

}  // namespace sturdy
