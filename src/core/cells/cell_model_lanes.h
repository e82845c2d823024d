// Each kernel works along one array, a gene to a lane. Lanes past its end are missing cells.

STURDY_INLINE Vec column(const Input& table, Index j, Index g) {
  return load(&table(g, j), table.rows - g);
}
STURDY_INLINE Vec cells_at(const double* cells, Index g, Index genes) {
  return load(cells + g, genes - g, kMissing);
}
STURDY_INLINE Vec or_zero(Vec x) { return x == x ? x : Vec{}; }

STURDY_INLINE Vec standardised(Vec x, const Input& range, Index g) {
  const Vec z = (x - column(range, kCentre, g)) * column(range, kPrecision, g);
  // This order of arguments keeps a NaN.
  return if_finite(x, min(splat(1e6), max(splat(-1e6), z)), splat(kMissing));
}
STURDY_INLINE Vec below(Vec z, const Input& range, Index g) {
  return (column(range, kLow, g) - z) * column(range, kLowPrecision, g);
}
STURDY_INLINE Vec above(Vec z, const Input& range, Index g) {
  return (z - column(range, kHigh, g)) * column(range, kHighPrecision, g);
}

// 1 near some class, 0 far from all of them or missing.
STURDY_INLINE Vec class_weight(Vec z, const Input& range, Index g) {
  const Vec distance = max(below(z, range, g), above(z, range, g));
  return clamp(1 + (kFadeFrom - distance) * (1 / (kFadeTo - kFadeFrom)), 0, 1);
}

struct Misfit {
  Vec squares;
  Vec weight;
};
STURDY_INLINE void add_misfit(Misfit& misfit, Vec residual, Vec weight) {
  misfit.squares += weight * or_zero(residual * residual);
  misfit.weight += weight;
}
STURDY_INLINE double mean_of(const Misfit& misfit) {
  return sum(misfit.weight) > 0 ? sum(misfit.squares) / sum(misfit.weight) : kMissing;
}

// From an array's raw cells, of which the data have `given`.
inline void count_raw_cells(double given, const Arrays& array) {
  Vec count{};
  Vec negative{};
  Vec total{};
  for (Index g = 0; g < array.z.rows; g += kLanes) {
    const Vec x = cells_at(array.z.data, g, array.z.rows);
    count += is_finite(x);
    const Vec value = if_finite(x, x, Vec{});
    negative += is_below(value, Vec{});
    total += value;
  }
  array.diagnostics(kMissingShare, 0) = 1 - sum(count) / std::max(given, 1.0);
  array.diagnostics(kNegativeShare, 0) = sum(negative) / std::max(sum(count), 1.0);
  array.diagnostics(kTotal, 0) = sum(total);
}

inline void judge_by_class(const CellModel& model, const Arrays& array) {
  const Input range = model.range;
  const Arrays to = array;
  Misfit misfit{};
  Vec present{};
  Vec near{};
  for (Index g = 0; g < range.rows; g += kLanes) {
    const Index left = range.rows - g;
    const Vec z = standardised(cells_at(to.z.data, g, range.rows), range, g);
    const Vec weight = class_weight(z, range, g);
    const Vec value = weight * or_zero(z);
    store(to.z.data + g, z, left);
    store(to.value.data + g, value, left);
    store(to.weight.data + g, weight, left);
    add_misfit(misfit, z, weight * load(model.misfit_weight + g, left));
    present += is_equal(z, z);
    near += is_below(Vec{}, weight);
  }
  to.diagnostics(kPresent, 0) = sum(present);
  to.diagnostics(kFar, 0) = sum(present - near);
  to.diagnostics(kMisfit, 0) = mean_of(misfit);
}

// Turns the ridge fit, which is in `weight`, into a fit that has not seen the cell itself.
inline void leave_cell_out(const double* leverage, double own_leverage, const Arrays& array) {
  const Arrays to = array;
  for (Index g = 0; g < to.z.rows; g += kLanes) {
    const Index left = to.z.rows - g;
    const Vec value = load(to.value.data + g, left);
    const Vec unexplained = max((1 - own_leverage) * (1 - load(leverage + g, left)), splat(0.01));
    const Vec expected = value - (value - load(to.weight.data + g, left)) / unexplained;
    store(to.value.data + g, expected, left);
    store(to.weight.data + g, load(to.z.data + g, left) - expected, left);
  }
}

// Membership of the zone from 3 to 6 scales, with soft edges so that scores stay continuous.
STURDY_INLINE Vec is_mild(Vec distance) { return clamp(3.5 - 2 * abs(distance - 4.5), 0, 1); }

inline void count_mild(const Input& range, const double* residuals, double* rates) {
  Vec low{};
  Vec high{};
  Vec present{};
  for (Index g = 0; g < range.rows; g += kLanes) {
    const Vec r = standardised(cells_at(residuals, g, range.rows), range, g);
    low += is_mild(below(r, range, g));
    high += is_mild(above(r, range, g));
    present += is_equal(r, r);
  }
  const double count = sum(present) > 0 ? sum(present) : 1;
  rates[0] = sum(low) / count;
  rates[1] = sum(high) / count;
}

// A residual's weight falls to 0 over the last scale before `low_end` or `high_end`.
inline void judge_by_residual(const CellModel& model, double low_end, double high_end,
                              const Arrays& array) {
  const Input range = model.range;
  const Input residuals = model.imputer.range;
  const Arrays to = array;
  Misfit misfit{};
  for (Index g = 0; g < range.rows; g += kLanes) {
    const Index left = range.rows - g;
    const Vec z = cells_at(to.z.data, g, range.rows);
    const Vec residual = load(to.weight.data + g, left);
    const Vec r = or_zero(standardised(residual, residuals, g));
    const Vec room = min(low_end - below(r, residuals, g), high_end - above(r, residuals, g));
    const Vec by_class = class_weight(z, range, g);
    const Vec weight = by_class * clamp(room, 0, 1);
    const Vec expected = load(to.value.data + g, left) + column(residuals, kCentre, g);
    store(to.value.data + g, weight * or_zero(z) + (1 - weight) * expected, left);
    store(to.weight.data + g, weight, left);
    add_misfit(misfit, residual, by_class * load(model.misfit_weight + g, left));
  }
  to.diagnostics(kMisfit, 0) = mean_of(misfit);
}

inline SignalSums sum_signal(const double* signal, const Arrays& array) {
  Vec outlying{};
  Vec lost{};
  Vec lost_signal{};
  Vec kept_signal{};
  Vec squares{};
  for (Index g = 0; g < array.z.rows; g += kLanes) {
    const Index left = array.z.rows - g;
    const Vec z = cells_at(array.z.data, g, array.z.rows);
    const Vec weight = load(array.weight.data + g, left);
    const Vec loss = z == z ? 1 - weight : Vec{};
    const Vec share = signal != nullptr ? load(signal + g, left) : Vec{};
    outlying += is_below(Vec{}, abs(z - load(array.value.data + g, left)));
    lost += loss;
    lost_signal += share * loss;
    kept_signal += share * weight;
    squares += share * share;
  }
  return {sum(outlying), sum(lost), sum(lost_signal), sum(kept_signal), sum(squares)};
}

struct WeightedCell {
  Vec value;
  Vec weight;
};

// The imputed part of a cell counts in full where the other genes explain half of its variance.
STURDY_INLINE WeightedCell weighted_cell(const Input& residuals, const Arrays& array, Index g) {
  const Index left = array.z.rows - g;
  const Vec kept = load(array.weight.data + g, left);
  const Vec value = load(array.value.data + g, left);
  if (residuals.empty()) return {value, kept};
  const Vec precision = column(residuals, kPrecision, g);
  const Vec trust = clamp(2 * (1 - 1 / (precision * precision)), 0, 1);
  const Vec own = kept * or_zero(load(array.z.data + g, left));
  return {kept < 1 ? trust * value + (1 - trust) * own : value, kept + (1 - kept) * trust};
}

// The weighted mean of the reference genes, in the model's units. NaN if none has any weight.
inline double reference_mean(const CellModel& model, const Arrays& array) {
  const Input range = model.range;
  Vec moment{};
  Vec total{};
  for (Index g = 0; g < range.rows; g += kLanes) {
    const WeightedCell cell = weighted_cell(model.imputer.range, array, g);
    const Vec share = column(model.reference, kReferenceShare, g);
    moment += or_zero(share * cell.value / column(range, kPrecision, g));
    total += share * cell.weight;
  }
  return sum(total) > 0 ? sum(moment) / sum(total) : kMissing;
}

inline void weigh_and_recentre(const CellModel& model, const Arrays& array) {
  const Input range = model.range;
  const Input residuals = model.imputer.range;
  const Arrays to = array;
  const double shift = to.diagnostics(kLeftOver, 0);
  const double* shifted = model.transform.shifted;
  for (Index g = 0; g < range.rows; g += kLanes) {
    const Index left = range.rows - g;
    const WeightedCell cell = weighted_cell(residuals, to, g);
    const Vec own = shifted != nullptr ? shift * load(shifted + g, left) : splat(shift);
    const Vec step = clamp(or_zero(own * column(range, kPrecision, g)), -1e6, 1e6);
    store(to.value.data + g, cell.value - step * cell.weight, left);
    store(to.weight.data + g, cell.weight, left);
    store(to.z.data + g, load(to.z.data + g, left) - step, left);
  }
}
