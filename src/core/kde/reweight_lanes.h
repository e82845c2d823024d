// Sets each factor from the density that the other points give, on a ramp from `none` to `full`.
// Returns the largest change among the points that have mass.
inline double ramp_factors(const double* sums, const double* mass, Index count, double none,
                           double full, double* factors, double* weights) {
  const double slope = 1 / (full - none);
  Vec moved{};
  for (Index i = 0; i < count; i += kLanes) {
    const Index left = count - i;
    const Vec before = load(factors + i, left);
    const Vec after = clamp((load(sums + i, left) - before - none) * slope, 0, 1);
    const Vec own = load(mass + i, left);
    moved = max(own > 0 ? abs(after - before) : Vec{}, moved);
    store(factors + i, after, left);
    store(weights + i, own * after, left);
  }
  return -lowest(-moved);
}
