STURDY_INLINE Vec pair_terms(Vec distance, const CrossValidation::Terms& terms) {
  const Vec s = min(distance, splat(1e6));
  // Beyond this every term is below 1e-18, and higher powers would be slow subnormal numbers.
  const Vec t = s < 340 ? exp_negative(s * (-1.0 / 24)) : Vec{};
  const Vec t3 = t * t * t;
  const Vec t6 = t3 * t3;
  const Vec polynomial = terms.t12 + s * (terms.s_t12 + s * terms.s2_t12);
  return t3 * (terms.t3 + t * terms.t4) + t6 * (terms.t6 + t6 * polynomial);
}

inline double sum_pairs(const Input& gaps, const double* counts, const double* precision,
                        const CrossValidation::Terms& terms) {
  Vec total{};
  for (Index r = 0; r < gaps.rows; r += kLanes) {
    const Index left = gaps.rows - r;
    Vec s{};
    for (Index j = 0; j < gaps.cols; ++j) s += load(&gaps(r, j), left, kInfinity) * precision[j];
    total += pair_terms(s, terms) * (counts != nullptr ? load(counts + r, left) : splat(1));
  }
  return sum(total);
}

// Pairs of point i with the points before it.
inline double sum_row(const Input& points, Index i, const double* bandwidth,
                      const CrossValidation::Terms& terms) {
  Vec total{};
  for (Index r = 0; r < i; r += kLanes) {
    Vec s{};
    for (Index j = 0; j < points.cols; ++j) {
      const Vec gap = (load(&points(r, j), i - r, kInfinity) - points(i, j)) / bandwidth[j];
      s += gap * gap;
    }
    total += pair_terms(s, terms);
  }
  return sum(total);
}
