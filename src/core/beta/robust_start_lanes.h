// Starting values for the robust fit, a gene to a lane.

// One class's cells, as consecutive vectors, and its running estimates.
struct ClassLanes {
  double* cells;
  Index size;
  Vec count;
  // The ends of the shortest half, and the SD that its width implies.
  Vec low;
  Vec high;
  Vec spread;
  // These two are measured from the middle of the shortest half, in the gene's unit.
  Vec centre;
  Vec variance;
  // The same two before the last step.
  Vec last_centre;
  Vec last_variance;
};

STURDY_INLINE Vec cell(const ClassLanes& group, Index i) { return load(group.cells + i * kLanes); }

// Missing cells become infinite, which sorts them last.
inline void collect(const double* tile, Index stride, const Indices& rows, ClassLanes& group) {
  Vec count{};
  for (Index i = 0; i < group.size; ++i) {
    const Vec x = load(tile + rows[i] * stride);
    store(group.cells + i * kLanes, if_finite(x, clamp(x, -1e305, 1e305), splat(kInfinity)));
    count += is_finite(x);
  }
  group.count = count;
}

// Batcher's merge exchange: its comparisons are fixed in advance, so all lanes sort at once.
inline void sort_lanes(double* cells, Index size) {
  Index top = 1;
  while (2 * top < size) top *= 2;
  for (Index run = top; run > 0; run /= 2) {
    for (Index span = top, gap = run, start = 0;; gap = span - run, span /= 2, start = run) {
      for (Index t = 0, i = start; i < size - gap; ++t, i = t + (t & -run) + start) {
        const Vec a = load(cells + i * kLanes);
        const Vec b = load(cells + (i + gap) * kLanes);
        store(cells + i * kLanes, min(a, b));
        store(cells + (i + gap) * kLanes, max(a, b));
      }
      if (span == run) break;
    }
  }
}

// Steps from the first to the last cell of a half. Without labels it is a strict majority, so that
// it cannot be one of two equal classes.
STURDY_INLINE Index half_span(Index count, bool pooled) {
  return count < 3 || pooled ? count / 2 : (count - 1) / 2;
}

// The shortest half, unlike the median and MAD, is not moved by outliers that all lie on one side.
inline void find_shortest_half(ClassLanes& group, bool pooled, double* scratch) {
  Index windows = group.size - half_span(group.size, pooled);
  const double* ends = group.cells + half_span(group.size, pooled) * kLanes;
  if (lowest(group.count) < real(group.size)) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      const Index span = half_span(static_cast<Index>(group.count[lane]), pooled);
      for (Index i = 0; i < windows; ++i) {
        scratch[i * kLanes + lane] = group.cells[(i + span) * kLanes + lane];
      }
    }
    ends = scratch;
  }
  Vec low{};
  Vec high{};
  Vec to_beat = splat(kInfinity);
  for (Index i = 0; i < windows; ++i) {
    const Vec end = load(ends + i * kLanes);
    const Vec width = end - cell(group, i);
    low = width < to_beat ? cell(group, i) : low;
    high = width < to_beat ? end : high;
    // The margin stops rounding, and so the data's units, from choosing between equal widths.
    to_beat = width < to_beat ? width * (1 - 1e-6) : to_beat;
  }
  group.low = low;
  group.high = high;
  // The shortest half of n normal values is close to 1.349 n / (n + 8) SDs wide.
  group.spread = (high - low) * ((group.count + 8) / (1.349 * max(group.count, splat(1))));
}

STURDY_INLINE Vec count_equal(const ClassLanes& group, Vec value) {
  Vec count{};
  for (Index i = 0; i < group.size; ++i) count += is_equal(cell(group, i), value);
  return count;
}

// Where a quarter of the cells sit at one value, as zeros and detection limits do, the shortest
// half says nothing about the others. Half their typical distance from it bounds the scale.
inline Vec tie_floor(const ClassLanes* groups, Index classes, Vec total, Vec unit) {
  Vec tie{};
  Vec most{};
  for (Index k = 0; k < 2 * classes; ++k) {
    const Vec end = k % 2 == 0 ? groups[k / 2].low : groups[k / 2].high;
    const Vec count = count_equal(groups[k / 2], end);
    tie = count > most ? end : count == most ? min(end, tie) : tie;
    most = max(count, most);
  }
  const Vec needed = unit > 0 ? max(total / 4, splat(3)) : Vec{};
  if (lowest(needed - most * real(classes)) > 0) return Vec{};
  Vec tied{};
  for (Index k = 0; k < classes; ++k) tied += count_equal(groups[k], tie);
  Vec typical = splat(kInfinity);
  for (int trim = 0; trim < 3; ++trim) {
    Vec distances{};
    Vec count{};
    for (Index k = 0; k < classes; ++k) {
      for (Index i = 0; i < groups[k].size; ++i) {
        const Vec distance = abs(cell(groups[k], i) - tie);
        const Vec counted = distance < 2.001 * typical ? distance : Vec{};
        distances += counted / total;
        count += is_below(Vec{}, counted);
      }
    }
    typical = count > 0 ? distances * (total / count) : Vec{};
  }
  return tied >= needed ? typical / 2 : Vec{};
}
