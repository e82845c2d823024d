#include "core/cells/replicates.h"

#include <numeric>
#include <tuple>

#include "core/numeric/order_statistics.h"
#include "core/numeric/products.h"

namespace sturdy {
namespace {

Index root_of(Indices& parent, Index i) {
  while (parent[i] != i) i = parent[i] = parent[parent[i]];
  return i;
}

// The arrays that lie before the last wide gap in the distances from array `a`.
Indices near_arrays(Input gram, Index a, Index most, double ratio) {
  Doubles nearness(gram.rows);
  for (Index b = 0; b < gram.rows; ++b) {
    // Relative to the arrays' own lengths, so that two nearly empty ones are not alike.
    const double lengths = gram(a, a) + gram(b, b);
    nearness[b] = b == a ? 1 : lengths > 0 ? 2 * gram(b, a) / lengths - 1 : -1;
  }
  // Most arrays have no such gap at all, which shows without a sort.
  nearness[a] = nearness[a == 0 ? gram.rows - 1 : 0];
  const auto [furthest, closest] = std::minmax_element(nearness.begin(), nearness.end());
  if (*closest <= ratio * *furthest) return {};
  nearness[a] = 1;
  Indices nearest = best_first(nearness.data(), gram.rows, most + 1);
  Index count = most;
  while (count > 1 && !(nearness[nearest[count - 1]] > ratio * nearness[nearest[count]] + 1e-9)) {
    --count;
  }
  nearest.resize(count);
  return nearest;
}

// The squared distance, but at most `bound`, where the sum stops early.
double distance_within(const double* a, const double* b, Index count, double bound) {
  double squares = 0;
  for (Index g = 0; g < count && squares < bound; ++g) squares += (a[g] - b[g]) * (a[g] - b[g]);
  return std::min(squares, bound);
}

}  // namespace

Indices find_duplicates(Input cells, double share, double noise, const Executor& executor) {
  // Duplicates have like lengths, so each array is compared with this many on either side.
  constexpr Index kWindow = 500;
  // More arrays than this, all alike but not the same, are a uniform class.
  constexpr Index kMostPartners = 3;
  Doubles lengths(cells.cols);
  for (Index i = 0; i < cells.cols; ++i) {
    lengths[i] = std::inner_product(cells.col(i), cells.col(i) + cells.rows, cells.col(i), 0.0);
  }
  const Indices order = best_first(lengths.data(), cells.cols, cells.cols);
  Indices nearest(cells.cols, -1);
  executor.run(cells.cols, real(cells.cols * cells.rows * 100), [&](Index place, Index) {
    const Index a = order[place];
    const double bound = 2 * share * std::min(lengths[a], noise * real(cells.rows));
    double least = bound;
    Index partners = 0;
    const Index end = std::min(place + kWindow, cells.cols);
    for (Index other = std::max<Index>(place - kWindow, 0); other < end; ++other) {
      if (other == place) continue;
      const double distance =
          distance_within(cells.col(a), cells.col(order[other]), cells.rows, bound);
      partners += distance < bound ? 1 : 0;
      if (distance < least) std::tie(least, nearest[a]) = std::pair(distance, order[other]);
    }
    if (partners > kMostPartners && least > 1e-3 * bound) nearest[a] = -1;
  });
  return nearest;
}

Indices find_replicates(Input cells, const Classes& classes, double ratio,
                        const Executor& executor) {
  const Matrix gram(cells.cols, cells.cols, 0);
  add_gram(cells, gram, executor);
  const std::vector<Indices> members = classes.members();
  std::vector<Indices> near(cells.cols);
  executor.run(cells.cols, real(gram.rows * gram.cols), [&](Index a, Index) {
    // A larger cluster is a class or a subtype, which folds should share.
    const Index size = length(members[classes.label[a]]);
    near[a] = near_arrays(gram, a, std::min(std::max<Index>(3, size / 5), size / 2), ratio);
  });
  Indices parent = all_indices(cells.cols);
  for (Index a = 0; a < cells.cols; ++a) {
    for (const Index b : near[a]) {
      const Index root = root_of(parent, b);
      parent[root_of(parent, a)] = root;
    }
  }
  for (Index i = 0; i < cells.cols; ++i) parent[i] = root_of(parent, i);
  return parent;
}

}  // namespace sturdy
