STURDY_INLINE Vec flags_at(const double* flags, Index g, Index count) {
  return flags != nullptr ? load(flags + g, count - g) : splat(1);
}

inline void subtract(double* cells, Index count, double offset, const double* shifted) {
  for (Index g = 0; g < count; g += kLanes) {
    store(cells + g, load(cells + g, count - g) - offset * flags_at(shifted, g, count), count - g);
  }
}

inline void take_logs(double* cells, Index count, double factor, double pseudocount,
                      const double* shifted, const double* logged) {
  for (Index g = 0; g < count; g += kLanes) {
    const Vec x = load(cells + g, count - g);
    const Vec scaled = flags_at(shifted, g, count) > 0 ? x * factor : x;
    const Vec positive = clamp(scaled, 0, 1e307) + pseudocount;
    const Vec log = positive > 0 ? log2_positive(positive) : splat(kMissing);
    const Vec result = flags_at(logged, g, count) > 0 ? log : x;
    store(cells + g, if_finite(x, result, splat(kMissing)), count - g);
  }
}
