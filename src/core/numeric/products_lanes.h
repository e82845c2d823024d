// Register tiles for the products: as many accumulators as the instruction set has room for.
constexpr Index kTileRows = 4;
constexpr Index kTileCols = kLanes == 8 ? 4 : 2;
constexpr Index kCombineRows = 3;
constexpr Index kCombineCols = 2 * kTileCols;

// Tiles at an edge repeat their last column and discard the copies.
STURDY_INLINE Index within(Index index, Index count) { return index < count ? index : count - 1; }

template <Index Cols>
STURDY_INLINE void inner_tile(const Input& a, Index i0, const Input& b, Index j0,
                              const Output& out) {
  const double* left[kTileRows];
  const double* right[Cols];
  for (Index i = 0; i < kTileRows; ++i) left[i] = a.col(within(i0 + i, a.cols));
  for (Index j = 0; j < Cols; ++j) right[j] = b.col(j0 + j);
  Vec total[kTileRows * Cols] = {};
  const Index whole = a.rows - a.rows % kLanes;
  for (Index r = 0; r < whole; r += kLanes) {
#pragma GCC unroll 16
    for (Index t = 0; t < kTileRows * Cols; ++t) {
      total[t] += load(left[t / Cols] + r) * load(right[t % Cols] + r);
    }
  }
  double sums[kTileRows * Cols];
#pragma GCC unroll 16
  for (Index t = 0; t < kTileRows * Cols; ++t) sums[t] = sum(total[t]);
  for (Index t = 0; t < kTileRows * Cols && i0 + t / Cols < a.cols; ++t) {
    for (Index r = whole; r < a.rows; ++r) sums[t] += left[t / Cols][r] * right[t % Cols][r];
    out(i0 + t / Cols, j0 + t % Cols) += sums[t];
  }
}

inline void inner_products(const Input& a, const Input& b, const Output& out) {
  for (Index i = 0; i < a.cols; i += kTileRows) {
    Index j = 0;
    for (; j + kTileCols <= b.cols; j += kTileCols) inner_tile<kTileCols>(a, i, b, j, out);
    for (; j + 2 <= b.cols; j += 2) inner_tile<2>(a, i, b, j, out);
    for (; j < b.cols; ++j) inner_tile<1>(a, i, b, j, out);
  }
}

template <Index Rows, Index Cols>
STURDY_INLINE void combine_tile(const Input& a, Index r0, Index left, const Combination& by,
                                Index j0, const Output& out) {
  Vec total[Rows * Cols] = {};
  const double* cells = a.data + r0;
  const double* factors = by.coefficients + j0 * by.across;
  for (Index i = 0; i < a.cols; ++i, cells += a.stride, factors += by.along) {
    Vec column[Rows];
#pragma GCC unroll 3
    for (Index r = 0; r < Rows; ++r) {
      column[r] = load(cells + r * kLanes, left);
      // The columns are too many for the processor to follow them all.
      if (j0 == 0) __builtin_prefetch(cells + (r + Rows) * kLanes, 0, 2);
    }
#pragma GCC unroll 24
    for (Index t = 0; t < Rows * Cols; ++t) {
      total[t] += column[t % Rows] * factors[t / Rows * by.across];
    }
  }
#pragma GCC unroll 24
  for (Index t = 0; t < Rows * Cols; ++t) {
    double* to = out.col(j0 + t / Rows) + r0 + t % Rows * kLanes;
    store(to, by.added ? load(to, left) + by.factor * total[t] : total[t], left);
  }
}

template <Index Rows, Index Cols>
inline void combine_tiles(const Input& a, Index r, const Combination& by, Index j,
                          const Output& out) {
  const Index left = Rows > 1 ? kLanes : a.rows - r;
  for (; j + Cols <= out.cols; j += Cols) combine_tile<Rows, Cols>(a, r, left, by, j, out);
  if constexpr (Cols > 1) combine_tiles<Rows, Cols / 2>(a, r, by, j, out);
}

inline void combine(const Input& a, const Combination& by, const Output& out) {
  Index r = 0;
  for (; r + kCombineRows * kLanes <= a.rows; r += kCombineRows * kLanes) {
    combine_tiles<kCombineRows, kCombineCols>(a, r, by, 0, out);
  }
  for (; r < a.rows; r += kLanes) combine_tiles<1, kCombineCols>(a, r, by, 0, out);
}
