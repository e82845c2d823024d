// Eqs. 10-12 of the beta-NBC paper for each gene alone, a gene to a lane.
#include "core/beta/robust_start_lanes.h"

// A class's variance borrows this many samples' worth from the pooled one.
constexpr double kPooling = 6;
// Under heavy damage the start is too wide, and only a steep weight brings it back.
constexpr int kRoughSteps = 2;
constexpr double kRoughBeta = 0.4;
// The iteration stops when no estimate moves by this many SDs.
constexpr double kTolerance = 0.002;
constexpr int kMostSteps = 30;
// Standardised cells stop here, so that their squares stay finite; missing cells lie beyond.
constexpr double kLargest = 1e100;

STURDY_INLINE Vec middle(const ClassLanes& group) { return (group.low + group.high) / 2; }
STURDY_INLINE Vec freedom(const ClassLanes& group) { return max(group.count - 1, Vec{}); }

inline void standardise(ClassLanes& group, Vec per_unit) {
  const Vec origin = middle(group);
  for (Index i = 0; i < group.size; ++i) {
    const Vec x = cell(group, i);
    const Vec z = clamp((x - origin) * per_unit, -kLargest, kLargest);
    store(group.cells + i * kLanes, x < kInfinity ? z : splat(2 * kLargest));
  }
  // A wide half of a few cells is more likely to hold an outlier than to be the class's spread.
  const Vec own = min(group.spread * per_unit, max(group.count / 4, splat(1)));
  group.centre = Vec{};
  group.variance = max(own * own, splat(1));
}

// (1 + x / 4)^4 is close to exp(x), and enough for steps that only improve the start.
STURDY_INLINE Vec rough_exp(Vec x) {
  const Vec base = max(1 + x * 0.25, Vec{});
  return base * base * (base * base);
}

// Returns the count of cells that were far from the estimates which this step replaces.
template <bool Rough>
inline Vec reweight(ClassLanes& group, double beta) {
  const Vec centre = group.last_centre = group.centre;
  group.last_variance = group.variance;
  const Vec rate = -beta / 2 / group.variance;
  const Vec far_square = 16 * group.variance;
  Vec total = splat(1e-300);
  Vec first{};
  Vec second{};
  Vec near{};
  for (Index i = 0; i < group.size; ++i) {
    const Vec z = cell(group, i);
    const Vec residual = z - centre;
    const Vec square = residual * residual;
    const Vec weight = Rough           ? rough_exp(rate * square)
                       : z <= kLargest ? exp_negative(rate * square)
                                       : Vec{};
    total += weight;
    first += weight * residual;
    second += weight * square;
    if (!Rough) near += is_below(square, far_square);
  }
  const Vec shift = first / total;
  group.centre = centre + shift;
  // Each factor makes its weight unbiased for normal cells.
  group.variance = (Rough ? 1.45 : 1 + beta) * max(second / total - shift * shift, Vec{});
  return group.count - near;
}

inline Vec pool_variances(ClassLanes* groups, Index classes, Vec df, Vec least) {
  Vec squares{};
  for (Index k = 0; k < classes; ++k) squares += groups[k].count * groups[k].variance;
  const Vec pooled = max(squares / df, least);
  for (Index k = 0; k < classes; ++k) {
    ClassLanes& group = groups[k];
    const Vec own = group.count * group.variance + kPooling * pooled;
    group.variance = max(own / (freedom(group) + kPooling), pooled);
  }
  return pooled;
}

// Undoes the last step where `going` is 0. Returns 1 where an estimate is still moving.
inline Vec keep_going(ClassLanes* groups, Index classes, Vec going) {
  Vec moved{};
  for (Index k = 0; k < classes; ++k) {
    ClassLanes& group = groups[k];
    group.centre = going > 0 ? group.centre : group.last_centre;
    group.variance = going > 0 ? group.variance : group.last_variance;
    const Vec shift = group.centre - group.last_centre;
    const Vec growth = (group.variance - group.last_variance) / 2;
    moved = max((shift * shift + growth * growth / group.variance) / group.variance, moved);
  }
  return is_below(splat(kTolerance * kTolerance), moved);
}

inline void fit_lanes(ClassLanes* groups, Index classes, const RobustOptions& options, Index gene,
                      Index genes, const RobustFit& out) {
  Vec total{};
  Vec df{};
  for (Index k = 0; k < classes; ++k) {
    total += groups[k].count;
    df += freedom(groups[k]);
  }
  df = max(df, splat(1));
  Vec unit{};
  for (Index k = 0; k < classes; ++k) unit += freedom(groups[k]) / df * groups[k].spread;
  const Vec floor = tie_floor(groups, classes, total, unit);
  unit = max(unit, floor);
  const Vec per_unit = 1 / max(unit, splat(1e-305));
  for (Index k = 0; k < classes; ++k) standardise(groups[k], per_unit);

  const Vec least = max(floor * per_unit * (floor * per_unit), splat(1e-4));
  for (int step = 0; step < kRoughSteps; ++step) {
    for (Index k = 0; k < classes; ++k) reweight<true>(groups[k], kRoughBeta);
    pool_variances(groups, classes, df, least);
  }
  Vec far{};
  Vec pooled{};
  // A gene stops on its own, so that its estimates do not depend on its neighbours.
  Vec going = splat(1);
  for (int step = 0; step < (options.converge ? kMostSteps : 1) && sum(going) > 0; ++step) {
    Vec count{};
    for (Index k = 0; k < classes; ++k) count += reweight<false>(groups[k], options.beta);
    const Vec variance = pool_variances(groups, classes, df, least);
    far = going > 0 ? count : far;
    pooled = going > 0 ? variance : pooled;
    going = keep_going(groups, classes, going);
  }

  for (Index k = 0; k < classes; ++k) {
    const ClassLanes& group = groups[k];
    const Vec centre = group.count > 0 ? middle(group) + group.centre * unit : splat(kMissing);
    store(&out.centre(gene, k), centre, genes);
    store(&out.scale(gene, k), root(group.variance) * unit, genes);
  }
  store(&out.pooled(gene, 0), root(pooled) * unit, genes);
  store(&out.floor(gene, 0), floor, genes);
  store(&out.present(gene, 0), total, genes);
  store(&out.far(gene, 0), far, genes);
}

// `scratch` has room for two vectors a sample and kClassState doubles a class.
inline void fit_tile(const Input& tile, Index first_gene, const std::vector<Indices>& members,
                     const RobustOptions& options, double* scratch, const RobustFit& out) {
  static_assert(sizeof(ClassLanes) <= kClassState * sizeof(double));
  const Index classes = length(members);
  auto* groups = reinterpret_cast<ClassLanes*>(scratch);
  double* spare = scratch + classes * kClassState;
  for (Index g = 0; g < tile.rows; g += kLanes) {
    double* cells = spare + tile.cols * kLanes;
    for (Index k = 0; k < classes; ++k) {
      groups[k].cells = cells;
      groups[k].size = length(members[k]);
      collect(tile.data + g, tile.stride, members[k], groups[k]);
      sort_lanes(cells, groups[k].size);
      find_shortest_half(groups[k], classes == 1, spare);
      cells += groups[k].size * kLanes;
    }
    const Index left = tile.rows - g;
    fit_lanes(groups, classes, options, first_gene + g, left < kLanes ? left : kLanes, out);
  }
}
