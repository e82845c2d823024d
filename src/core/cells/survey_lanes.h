// A gene to a lane.

STURDY_INLINE Vec deviation(const Input& tile, Index g, Index i, Vec from) {
  const Vec x = load(&tile(g, i));
  return if_finite(x, x - from, Vec{});
}

inline void survey_tile(const Input& tile, double large, const Output& out) {
  for (Index g = 0; g < tile.rows; g += kLanes) {
    Vec sums[kSurveyColumns] = {};
    sums[kLeastPositive] = splat(kInfinity);
    for (Index i = 0; i < tile.cols; ++i) {
      const Vec x = deviation(tile, g, i, Vec{});
      sums[kSeen] += is_finite(load(&tile(g, i)));
      sums[kLarge] += is_below(splat(large), x);
      sums[kPositive] += is_below(Vec{}, x);
      sums[kNegative] += is_below(x, Vec{});
      sums[kFractional] += 1 - is_equal((abs(x) + 0x1p52) - 0x1p52, abs(x));
      sums[kLeastPositive] = min(x > 0 ? x : splat(kInfinity), sums[kLeastPositive]);
      sums[kMost] = max(x, sums[kMost]);
      sums[kMean] += x;
      sums[kNegativeSum] -= min(x, Vec{});
    }
    sums[kMean] /= max(sums[kSeen], splat(1));
    for (Index i = 0; i < tile.cols; ++i) {
      const Vec gap = deviation(tile, g, i, sums[kMean]);
      sums[kSquares] += gap * gap;
      sums[kCubes] += gap * gap * gap;
    }
    for (Index j = 0; j < kSurveyColumns; ++j) store(&out(g, j), sums[j], tile.rows - g);
  }
}

// Terms are rounded to multiples of 2^-26, so that their sum is exact in any order.
inline void add_keys(const Input& tile, const Output& sums) {
  for (Index g = 0; g < tile.rows; g += kLanes) {
    Vec count{};
    Vec mean{};
    for (Index i = 0; i < tile.cols; ++i) {
      count += is_finite(load(&tile(g, i)));
      mean += deviation(tile, g, i, Vec{});
    }
    mean /= count;
    Vec spread{};
    for (Index i = 0; i < tile.cols; ++i) spread += abs(deviation(tile, g, i, mean));
    const Vec precision = spread > 1e-13 * count * abs(mean) ? count / spread : Vec{};
    for (Index i = 0; i < tile.cols; ++i) {
      const Vec z = clamp(deviation(tile, g, i, mean) * precision, -4, 4);
      const Vec term = (z * (1 + 0.37 * z) + 0x1.8p26) - 0x1.8p26;
      store(sums.col(i), load(sums.col(i)) + (precision > 0 ? term : Vec{}));
    }
  }
}
