inline void tile_moments(const Input& tile, Index first, const Indices& samples, Index k,
                         const Input& bounds, const Moments& out) {
  for (Index g = 0; g < tile.rows; g += kLanes) {
    const Index left = tile.rows - g;
    const Vec low = load(&bounds(first + g, 0), left);
    const Vec high = load(&bounds(first + g, 1), left);
    const Vec middle = (low + high) / 2;
    Vec count{};
    Vec total{};
    Vec squares{};
    for (const Index i : samples) {
      const Vec x = load(&tile(g, i));
      const Vec inside = x >= low ? (x <= high ? splat(1) : Vec{}) : Vec{};
      const Vec gap = inside > 0 ? x - middle : Vec{};
      count += inside;
      total += gap;
      squares += gap * gap;
    }
    store(&out.count(first + g, k), count, left);
    store(&out.mean(first + g, k), middle + total / count, left);
    store(&out.squares(first + g, k), max(squares - total * total / count, Vec{}), left);
  }
}
