// Half the squared distances, in bandwidths, from one point to the rows of `points`.
// Returns the least among those with weight.
inline double half_squares(const Density& density, const double* point, Index step, double* out) {
  const Input points = density.points;
  Vec least = splat(kInfinity);
  for (Index r = 0; r < points.rows; r += kLanes) {
    const Index left = points.rows - r;
    Vec total{};
    for (Index j = 0; j < points.cols; ++j) {
      if (!std::isfinite(point[j * step])) continue;
      const Vec gap = (load(&points(r, j), left) - point[j * step]) * (1 / density.bandwidth[j]);
      total += gap * gap;
    }
    total = min(total / 2, splat(1e290));
    store(out + r, total, left);
    least = min(load(density.weights + r, left) > 0 ? total : least, least);
  }
  return lowest(least);
}

inline double kernel_sum(const double* exponents, const double* weights, Index count,
                         double shift) {
  Vec total{};
  for (Index r = 0; r < count; r += kLanes) {
    const Vec exponent = min(shift - load(exponents + r, count - r), Vec{});
    total += load(weights + r, count - r) * exp_negative(exponent);
  }
  return sum(total);
}
