#include "core/kde/pair_table.h"

#include <cstdint>
#include <cstring>

namespace sturdy {
namespace {

// Pairs further apart than this many bandwidths add under 1e-6 of a close pair's share.
constexpr double kReach = 11;
// Fewer points than this have fewer pairs than there are bins.
constexpr Index kFewPoints = 40;

// Nodes at equal steps of a double's bit pattern: a log scale that needs no logarithm.
class LogScale {
 public:
  struct Place {
    Index node;
    double beyond;
  };

  LogScale(double lower, double upper, unsigned bits_per_octave)
      : unit_(64 / (lower * lower)),
        most_(kReach * kReach * upper * upper),
        shift_(52 - bits_per_octave),
        per_step_(1 / real(Index{1} << shift_)) {}

  Index nodes() const { return place(most_).node + 2; }

  Place place(double square) const {
    const double scaled = 1 + std::min(square, most_) * unit_;
    std::uint64_t bits = 0;
    std::memcpy(&bits, &scaled, sizeof bits);
    bits -= kOne;
    const std::uint64_t node = bits >> shift_;
    return {static_cast<Index>(node),
            real(static_cast<Index>(bits - (node << shift_))) * per_step_};
  }

  double square_at(Index node) const {
    const std::uint64_t bits = kOne + (static_cast<std::uint64_t>(node) << shift_);
    double scaled = 0;
    std::memcpy(&scaled, &bits, sizeof bits);
    return (scaled - 1) / unit_;
  }

 private:
  static constexpr std::uint64_t kOne = 0x3FF0000000000000U;
  double unit_;
  double most_;
  unsigned shift_;
  double per_step_;
};

// Calls visit(i, j, count) for every pair within reach along the first axis, ties included.
template <typename Visit>
void for_each_pair(Input points, const Doubles& mass, double reach, const Visit& visit) {
  for (Index i = 0; i < points.rows; ++i) {
    if (mass[i] > 1) visit(i, i, mass[i] * (mass[i] - 1) / 2);
    for (Index j = i + 1; j < points.rows && points(j, 0) - points(i, 0) < reach; ++j) {
      visit(i, j, mass[i] * mass[j]);
    }
  }
}

double squared_gap(Input points, Index i, Index j, Index axis) {
  const double gap = points(i, axis) - points(j, axis);
  return gap * gap;
}

}  // namespace

PairTable::PairTable(Input points, const Doubles& mass, const Doubles& lower,
                     const Doubles& upper) {
  if (points.cols > 2 || points.rows < kFewPoints * points.cols) {
    list(points, mass, kReach * upper[0]);
  } else {
    bin(points, mass, lower, upper);
  }
}

void PairTable::list(Input points, const Doubles& mass, double reach) {
  gaps_ = Matrix(points.rows * (points.rows + 1) / 2, points.cols);
  for_each_pair(points, mass, reach, [&](Index i, Index j, double count) {
    for (Index axis = 0; axis < points.cols; ++axis) {
      gaps_(length(counts_), axis) = squared_gap(points, i, j, axis);
    }
    counts_.push_back(count);
  });
}

void PairTable::bin(Input points, const Doubles& mass, const Doubles& lower, const Doubles& upper) {
  const bool plane = points.cols == 2;
  const LogScale across(lower.front(), upper.front(), plane ? 2 : 5);
  const LogScale down(lower.back(), upper.back(), 2);
  const Matrix table(across.nodes(), plane ? down.nodes() : 1, 0);
  for_each_pair(points, mass, kReach * upper[0], [&](Index i, Index j, double count) {
    const LogScale::Place a = across.place(squared_gap(points, i, j, 0));
    const auto add = [&](Index column, double share) {
      table(a.node, column) += share * (1 - a.beyond);
      table(a.node + 1, column) += share * a.beyond;
    };
    if (!plane) return add(0, count);
    const LogScale::Place b = down.place(squared_gap(points, i, j, 1));
    add(b.node, count * (1 - b.beyond));
    add(b.node + 1, count * b.beyond);
  });
  gaps_ = Matrix(table.rows * table.cols, points.cols);
  for (Index column = 0; column < table.cols; ++column) {
    for (Index node = 0; node < table.rows; ++node) {
      if (table(node, column) == 0) continue;
      gaps_(length(counts_), 0) = across.square_at(node);
      if (plane) gaps_(length(counts_), 1) = down.square_at(column);
      counts_.push_back(table(node, column));
    }
  }
}

}  // namespace sturdy
