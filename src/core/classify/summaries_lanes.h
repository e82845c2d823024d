STURDY_INLINE Vec statistic_of(Vec z, Index statistic) {
  if (statistic == kLocation) return z;
  if (statistic == kSpread) return min(abs(z), splat(3));
  if (statistic == kPeak) return exp_negative(-2 * z * z);
  return z * exp_negative(-z * z);
}

STURDY_INLINE void add_to(double* sum, Vec term, Index left) {
  store(sum, load(sum, left) + term, left);
}

inline void add_all(const double* from, Index count, double* to) {
  for (Index g = 0; g < count; g += kLanes) add_to(to + g, load(from + g, count - g), count - g);
}

inline void add_array(const Cells& array, double own, Index k, const ClassSums& sums) {
  const ClassSums to = sums;
  const double* values = array.value.data;
  const double* weights = array.weight.data;
  for (Index g = 0; g < to.weight.rows; g += kLanes) {
    const Index left = to.weight.rows - g;
    const Vec cell = load(values + g, left) / max(load(weights + g, left), splat(1e-12));
    const Vec weight = own * load(weights + g, left);
    add_to(&to.weight(g, k), weight, left);
    for (Index j = k, statistic = 0; j < to.value.cols; j += to.weight.cols, ++statistic) {
      const Vec term = statistic_of(cell, statistic);
      add_to(&to.value(g, j), weight * term, left);
      add_to(&to.square(g, j), weight * term * term, left);
    }
  }
}

// The one-way analysis of one statistic. Only the location has more to it than its chi-square.
inline void summarise(const ClassSums& sums, const Input& range, double shrinkage, Index statistic,
                      const GeneSummary& out) {
  constexpr double kTiny = 1e-9;
  const Index classes = sums.weight.cols;
  for (Index g = 0; g < range.rows; g += kLanes) {
    const Index left = range.rows - g;
    const Index column = statistic * classes;
    Vec count = splat(kTiny);
    Vec centre{};
    for (Index k = 0; k < classes; ++k) {
      count += load(&sums.weight(g, k), left);
      centre += load(&sums.value(g, column + k), left);
    }
    centre /= count;
    Vec within{};
    Vec between{};
    for (Index k = 0; k < classes; ++k) {
      const Vec weight = load(&sums.weight(g, k), left);
      const Vec value = load(&sums.value(g, column + k), left);
      const Vec mean = (value + kTiny * centre) / (weight + kTiny);
      within += load(&sums.square(g, column + k), left) - mean * value;
      between += weight * (mean - centre) * (mean - centre);
      if (statistic == kLocation) store(&out.mean(g, k), mean, left);
    }
    const Vec df = max(count - real(classes), splat(1));
    const Vec floor = statistic == kLocation ? load(&range(g, kTieFloor), left) : Vec{};
    const Vec shared = statistic == kLocation ? load(&range(g, kTypical), left) : Vec{};
    Vec variance = max(within / df, max(floor * floor, splat(1e-6)));
    const Vec typical = shared > 0 ? shared : root(variance);
    variance = (df * variance + kModeration * typical * typical) / (df + kModeration);
    // Adding to the SD keeps genes that are quiet by chance from leading the ranking.
    const Vec scale = (root(variance) + typical / 2) / 1.5;
    store(&out.chi_square(g, statistic), between / (scale * scale), left);
    if (statistic != kLocation) continue;
    store(&out.centre(g, 0), centre, left);
    store(&out.scale(g, 0), scale, left);
    store(&out.relevance(g, 0), Vec{}, left);
    for (Index k = 0; k < classes; ++k) {
      const Vec raw = (load(&out.mean(g, k), left) - centre) / scale;
      const Vec error = root(max(1 / (load(&sums.weight(g, k), left) + kTiny) - 1 / count, Vec{}));
      const Vec cut = shrinkage * error;
      // A trace of the raw difference keeps an order among genes that shrink to nothing.
      store(&out.effect(g, k), raw - 0.999 * min(max(raw, -cut), cut), left);
    }
  }
}

// Raises each gene's relevance to its share of the squared distance between two classes, so that
// the few genes that split a hard pair are not crowded out by the many that split an easy one.
inline void raise_relevance(const double* a, const double* b, Index genes, double* relevance) {
  // Added to the distance, so that a pair that nothing separates does not promote noise.
  constexpr double kLeastDistance = 10;
  Vec total{};
  for (Index g = 0; g < genes; g += kLanes) {
    const Vec gap = load(a + g, genes - g) - load(b + g, genes - g);
    total += gap * gap;
  }
  const double factor = 1 / (sum(total) + kLeastDistance);
  for (Index g = 0; g < genes; g += kLanes) {
    const Vec gap = load(a + g, genes - g) - load(b + g, genes - g);
    store(relevance + g, max(load(relevance + g, genes - g), factor * gap * gap), genes - g);
  }
}
