#include "core/kde/support.h"

#include <cmath>
#include <cstring>
#include <numeric>
#include <unordered_map>

#include "core/numeric/order_statistics.h"
#include "core/numeric/random.h"

namespace sturdy {
namespace {

Axis axis_of(const double* x, Index count) {
  // A value of the sample, since the mean of the middle two could fall between distant modes.
  const Index middle = count / 2;
  const double centre = quantile(x, count, real(middle) / real(std::max<Index>(count - 1, 1)));
  const double above = quantile(x, count, 0.75) - centre;
  const double below = centre - quantile(x, count, 0.25);
  const double wide = std::max(below, above) / 0.6745;
  if (wide > 0) {
    const double narrow = std::min(below, above) / 0.6745;
    return {centre, narrow > 0 ? narrow : wide, wide};
  }
  // Most values tie, so the others give the scale.
  Doubles values;
  for (Index i = 0; i < count; ++i) {
    if (x[i] != centre) values.push_back(std::abs(x[i] - centre));
  }
  const double scale = values.empty() ? std::abs(centre) / 100 : median(values) / 2;
  return scale > 0 ? Axis{centre, scale, scale} : Axis{centre, 1, 1};
}

double standardised(double x, const Axis& axis) {
  return std::clamp((x - axis.centre) / axis.narrow, -1e100, 1e100);
}

// Cells of this width, or with a width of 0 the distinct points, in order of appearance.
Support merge(Input x, const std::vector<Axis>& axes, double width) {
  Support out{{}, {}, {}, Indices(x.rows), axes};
  std::unordered_map<std::uint64_t, Index> cells;
  // Most samples fall in a cell that was seen before, and this is far quicker to ask than the map.
  constexpr std::uint64_t kRecent = 8192;
  std::vector<std::pair<std::uint64_t, Index>> recent(x.rows > kExactPoints ? kRecent : 1, {0, -1});
  Doubles firsts;
  Doubles sums;
  Doubles point(x.cols);
  for (Index i = 0; i < x.rows; ++i) {
    std::uint64_t key = 0;
    for (Index j = 0; j < x.cols; ++j) {
      point[j] = standardised(x(i, j), axes[j]);
      // The large number rounds to a whole one, and adding 0 turns -0 into 0.
      const double cell = (width > 0 ? (point[j] / width + 0x1.8p52) - 0x1.8p52 : point[j]) + 0.0;
      std::uint64_t bits = 0;
      std::memcpy(&bits, &cell, sizeof bits);
      key = scramble(key + bits + 1);
    }
    auto& entry = recent[key & (recent.size() - 1)];
    if (entry.first != key || entry.second < 0)
      entry = *cells.try_emplace(key, length(out.mass)).first;
    if (entry.second == length(out.mass)) {
      out.mass.push_back(0);
      out.exact.push_back(true);
      firsts.insert(firsts.end(), point.begin(), point.end());
      sums.resize(firsts.size());
    }
    const Index at = out.of_sample[i] = entry.second;
    out.mass[at] += 1;
    for (Index j = 0; j < x.cols; ++j) {
      const double gap = point[j] - firsts[at * x.cols + j];
      sums[at * x.cols + j] += gap;
      if (gap != 0 && out.exact[at]) out.exact[at] = false;
    }
  }
  out.points = Matrix(length(out.mass), x.cols);
  for (Index at = 0; at < out.points.rows; ++at) {
    for (Index j = 0; j < x.cols; ++j) {
      out.points(at, j) = firsts[at * x.cols + j] + sums[at * x.cols + j] / out.mass[at];
    }
  }
  return out;
}

// Sorting lets sums skip distant points, and makes them independent of the samples' order.
Support sorted(Support from) {
  const Input points = from.points;
  Indices order = all_indices(points.rows);
  std::sort(order.begin(), order.end(), [&](Index a, Index b) {
    Index j = 0;
    while (j + 1 < points.cols && points(a, j) == points(b, j)) ++j;
    return points(a, j) < points(b, j);
  });
  Support out{Matrix(points.rows, points.cols), {}, {}, std::move(from.of_sample), from.axes};
  Indices place(points.rows);
  for (Index r = 0; r < points.rows; ++r) {
    place[order[r]] = r;
    out.mass.push_back(from.mass[order[r]]);
    out.exact.push_back(from.exact[order[r]]);
    for (Index j = 0; j < points.cols; ++j) out.points(r, j) = points(order[r], j);
  }
  for (Index& at : out.of_sample) at = place[at];
  return out;
}

}  // namespace

double reference_bandwidth(double points, Index dimensions) {
  const double d = real(dimensions);
  return std::pow(4 / ((d + 2) * points), 1 / (d + 4));
}

Support support_of(Input x) {
  std::vector<Axis> axes(x.cols);
  for (Index j = 0; j < x.cols; ++j) axes[j] = axis_of(x.col(j), x.rows);
  if (x.rows <= kExactPoints) return sorted(merge(x, axes, 0));
  double width = reference_bandwidth(real(x.rows), x.cols) / (x.cols == 1 ? 12 : 4);
  Support support = merge(x, axes, width);
  // On a line, sums reach only nearby points. Otherwise their cost is bounded by wider cells.
  while (x.cols > 1 && support.points.rows > 2 * kExactPoints) {
    const double excess = real(support.points.rows) / real(2 * kExactPoints);
    width *= std::max(1.2, std::pow(excess, 1 / real(x.cols)));
    support = merge(x, axes, width);
  }
  return sorted(std::move(support));
}

}  // namespace sturdy
