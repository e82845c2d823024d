#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <numeric>
#include <vector>

#include "core/numeric/memory.h"

namespace sturdy {

using Index = std::ptrdiff_t;
using Indices = std::vector<Index>;
using Doubles = std::vector<double>;

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();
constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kPi = 3.14159265358979323846;

template <typename Container>
Index length(const Container& values) {
  return static_cast<Index>(values.size());
}

constexpr double real(Index count) { return static_cast<double>(count); }

constexpr Index blocks_of(Index count, Index size) { return (count + size - 1) / size; }

inline Indices all_indices(Index count) {
  Indices all(count);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// A column-major window on memory that something else owns.
template <typename T>
struct Window {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;
  Index stride = 0;

  T* col(Index j) const { return data + j * stride; }
  T& operator()(Index i, Index j) const { return data[i + j * stride]; }
  bool empty() const { return rows == 0 || cols == 0; }
  Window columns(Index first, Index count) const { return {col(first), rows, count, stride}; }
  Window band(Index first, Index count) const { return {data + first, count, cols, stride}; }
  operator Window<const T>() const { return {data, rows, cols, stride}; }

  void fill(T value) const {
    for (Index j = 0; j < cols; ++j) std::fill_n(col(j), rows, value);
  }
  void assign(Window<const T> from) const {
    for (Index j = 0; j < cols; ++j) std::copy_n(from.col(j), rows, col(j));
  }
};

using Input = Window<const double>;
using Output = Window<double>;

// Owns its cells and leaves them unset: clearing a large buffer costs as much as using it.
class Matrix : public Output {
 public:
  Matrix() = default;
  Matrix(Index row_count, Index col_count) : memory_(new double[row_count * col_count + kLine]) {
    void* start = memory_.get();
    std::size_t room = kLine * sizeof(double);
    data = static_cast<double*>(std::align(room, 0, start, room));
    rows = stride = row_count;
    cols = col_count;
    prefer_large_pages(data, rows * cols * sizeof(double));
  }
  Matrix(Index row_count, Index col_count, double value) : Matrix(row_count, col_count) {
    fill(value);
  }

 private:
  static constexpr Index kLine = 8;
  std::unique_ptr<double[]> memory_;
};

inline void pick_rows(Input from, const Indices& rows, Output to) {
  for (Index j = 0; j < to.cols; ++j) {
    for (Index r = 0; r < to.rows; ++r) to(r, j) = from(rows[r], j);
  }
}

inline Matrix pick_rows(Input from, const Indices& rows) {
  Matrix to(length(rows), from.cols);
  pick_rows(from, rows, to);
  return to;
}

}  // namespace sturdy
