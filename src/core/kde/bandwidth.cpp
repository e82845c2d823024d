#include "core/kde/bandwidth.h"

#include <cmath>
#include <numeric>

#include "core/kde/pair_table.h"
#include "core/numeric/order_statistics.h"

namespace sturdy {
namespace {

double least_bandwidth(const Support& support, const Doubles& mass, double points, Index axis) {
  const double reference = reference_bandwidth(points, support.points.cols);
  std::vector<std::pair<double, double>> values;
  for (Index i = 0; i < support.points.rows; ++i) {
    values.emplace_back(support.points(i, axis),
                        support.exact[i] ? mass[i] : std::min(mass[i], 1.0));
  }
  std::sort(values.begin(), values.end());
  double tied_pairs = 0;
  double run = 0;
  Doubles gaps;
  for (Index i = 0; i < length(values); ++i) {
    run += values[i].second;
    if (i + 1 < length(values) && values[i + 1].first == values[i].first) continue;
    tied_pairs += run * std::max(run - 1, 0.0) / 2;
    run = 0;
    if (i + 1 < length(values)) gaps.push_back(values[i + 1].first - values[i].first);
  }
  if (tied_pairs < points / 10) {
    if (support.points.cols > 1 || length(gaps) < 10) return reference / 20;
    // Quartiles miss the width of tight clusters, which the gaps between neighbours show.
    return std::min(reference / 20, median(gaps) * std::sqrt(points) / 4);
  }
  return least_tied_bandwidth(reference, gaps.empty() ? 0 : median(gaps));
}

HhoResult search_support(const Support& support, const Doubles& mass, Criterion criterion,
                         const Executor& executor) {
  const Index dimensions = support.points.cols;
  const double points = std::max(std::accumulate(mass.begin(), mass.end(), 0.0), 2.0);
  Doubles lower(dimensions);
  Doubles upper(dimensions);
  for (Index j = 0; j < dimensions; ++j) {
    const Axis& axis = support.axes[j];
    const double ratio = std::min(axis.wide / axis.narrow, 1e4);
    lower[j] = least_bandwidth(support, mass, points, j);
    upper[j] = most_bandwidth(reference_bandwidth(points, dimensions) * ratio, lower[j],
                              points > kExactPoints);
  }
  const PairTable table(support.points, mass, lower, upper);
  const HhoOptions options{10 + 5 * dimensions, 40 + 20 * dimensions, 1e-4};
  return search_bandwidth(table.pairs(points), criterion, lower, upper, options, executor);
}

// A fixed pseudo-random choice among the samples, taken in the order of their support.
Matrix subsample(Input x, const Support& support, const Doubles& factor, Index size) {
  Indices rows;
  for (Index i = 0; i < x.rows; ++i) {
    if (factor[support.of_sample[i]] >= 0.5) rows.push_back(i);
  }
  std::sort(rows.begin(), rows.end(), [&](Index a, Index b) {
    return std::pair(support.of_sample[a], x(a, 0)) < std::pair(support.of_sample[b], x(b, 0));
  });
  Matrix out(std::min(size, length(rows)), x.cols);
  Random random;
  for (Index r = 0; r < out.rows; ++r) {
    std::swap(rows[r], rows[r + random.below(length(rows) - r)]);
    for (Index j = 0; j < x.cols; ++j) out(r, j) = x(rows[r], j);
  }
  return out;
}

}  // namespace

HhoResult search_bandwidth(const Pairs& pairs, Criterion criterion, const Doubles& lower,
                           const Doubles& upper, const HhoOptions& options,
                           const Executor& executor) {
  const auto apply = [](Doubles values, double (*function)(double)) {
    for (double& value : values) value = function(value);
    return values;
  };
  const CrossValidation loss(criterion, pairs.points, length(lower));
  Doubles bandwidth(lower.size());
  const Objective objective = [&](const Doubles& logs) {
    for (Index j = 0; j < length(logs); ++j) bandwidth[j] = std::exp(logs[j]);
    return loss(pairs, bandwidth.data(), executor);
  };
  HhoResult result = hho(objective, apply(lower, ::log), apply(upper, ::log), options, Random());
  result.best = apply(result.best, ::exp);
  return result;
}

HhoResult bandwidth_of(Input x, const Support& support, const Doubles& factor, Criterion criterion,
                       const Executor& executor) {
  Doubles mass = support.mass;
  for (Index i = 0; i < length(mass); ++i) mass[i] *= factor[i];
  // Pairs are binned in two dimensions but listed in more, which costs more for each.
  const Index most = x.cols == 2 ? kExactPoints : kExactPoints / 5;
  if (x.cols == 1 || x.rows <= most) return search_support(support, mass, criterion, executor);

  // The best bandwidth shrinks with the sample size at a known rate, whatever the density.
  const Matrix part = subsample(x, support, factor, most);
  const Support small = support_of(part);
  HhoResult result = search_support(small, small.mass, criterion, executor);
  const double rate = reference_bandwidth(std::accumulate(mass.begin(), mass.end(), 0.0), x.cols) /
                      reference_bandwidth(real(part.rows), x.cols);
  for (Index j = 0; j < x.cols; ++j) {
    const double units = small.axes[j].narrow / support.axes[j].narrow;
    result.best[j] *= rate * units;
    for (double& value : result.trace) value /= units;
  }
  return result;
}

}  // namespace sturdy
