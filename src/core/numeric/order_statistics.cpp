#include "core/numeric/order_statistics.h"

#include <array>
#include <cmath>
#include <utility>

namespace sturdy {

namespace {

// Equal steps across the range that a small sample shows. The outer ones take whatever lies beyond.
class Bins {
 public:
  Bins(const double* values, Index count) : last_(real(std::min<Index>(count / 4, 1023))) {
    constexpr Index kPicks = 32;
    std::array<double, kPicks> picks{};
    for (Index i = 0; i < kPicks; ++i) picks[i] = values[i * count / kPicks];
    std::sort(picks.begin(), picks.end());
    low_ = picks[1];
    per_unit_ = last_ / (picks[kPicks - 2] - low_);
  }

  Index count() const { return static_cast<Index>(last_) + 1; }
  // This order of arguments takes a NaN to the first bin.
  int operator()(double value) const {
    return static_cast<int>(std::min(std::max(0.0, (value - low_) * per_unit_), last_));
  }

 private:
  double last_;
  double low_;
  double per_unit_;
};

// Keeps only the bins that hold the `ranks`, which are in order, and changes those to their places
// among what is kept. Unlike nth_element, these two passes have hardly a branch to mispredict.
Doubles narrow_to_ranks(const double* values, Index count, Indices& ranks) {
  const Bins bin_of(values, count);
  std::vector<int> sizes(bin_of.count());
  for (Index i = 0; i < count; ++i) ++sizes[bin_of(values[i])];
  Index seen = 0;
  Index skipped = 0;
  auto rank = ranks.begin();
  for (int& size : sizes) {
    seen += size;
    const bool wanted = rank != ranks.end() && *rank < seen;
    for (; rank != ranks.end() && *rank < seen; ++rank) *rank -= skipped;
    if (!wanted) skipped += std::exchange(size, 0);
  }
  Doubles kept(count - skipped + 1);
  for (Index i = 0, next = 0; i < count; ++i) {
    kept[next] = values[i];
    next += static_cast<Index>(sizes[bin_of(values[i])] > 0);
  }
  kept.pop_back();
  return kept;
}

}  // namespace

Doubles quantiles(const double* values, Index count, const Doubles& probabilities) {
  Doubles out(probabilities.size(), kMissing);
  if (count == 0) return out;
  Indices ranks;
  for (const double probability : probabilities) {
    ranks.push_back(static_cast<Index>(probability * real(count - 1)));
    ranks.push_back(static_cast<Index>(std::ceil(probability * real(count - 1))));
  }
  Doubles near =
      count > 200 ? narrow_to_ranks(values, count, ranks) : Doubles(values, values + count);
  for (Index q = 0; q < length(out); ++q) {
    const double position = probabilities[q] * real(count - 1);
    const double fraction = position - std::floor(position);
    const auto below = near.begin() + ranks[2 * q];
    std::nth_element(near.begin() + (q > 0 ? ranks[2 * q - 2] : 0), below, near.end());
    const double above = fraction == 0 ? *below : *std::min_element(below + 1, near.end());
    out[q] = above == *below ? above : (1 - fraction) * *below + fraction * above;
  }
  return out;
}

Doubles weighted_quantiles(const Doubles& values, const Doubles& mass,
                           const Doubles& probabilities) {
  std::vector<std::pair<double, double>> sorted;
  sorted.reserve(values.size());
  for (Index i = 0; i < length(values); ++i) {
    if (mass[i] > 0) sorted.emplace_back(values[i], mass[i]);
  }
  Doubles out(probabilities.size(), kMissing);
  if (sorted.empty()) return out;
  std::sort(sorted.begin(), sorted.end());
  double total = 0;
  for (auto& entry : sorted) entry.second = total += entry.second;
  const auto at = [&](double rank) {
    return std::partition_point(sorted.begin(), sorted.end() - 1,
                                [&](const auto& entry) { return entry.second <= rank; })
        ->first;
  };
  for (Index q = 0; q < length(probabilities); ++q) {
    const double position = probabilities[q] * std::max(total - 1, 0.0);
    const double below = std::floor(position);
    out[q] = at(below) + (position - below) * (at(below + 1) - at(below));
  }
  return out;
}

Indices best_first(const double* scores, Index size, Index count) {
  std::vector<std::pair<double, Index>> ranked(size);
  for (Index i = 0; i < size; ++i) ranked[i] = {-scores[i], i};
  if (!std::is_sorted(ranked.begin(), ranked.end())) {
    std::nth_element(ranked.begin(), ranked.begin() + count, ranked.end());
    std::sort(ranked.begin(), ranked.begin() + count);
  }
  Indices order(count);
  for (Index i = 0; i < count; ++i) order[i] = ranked[i].second;
  return order;
}

}  // namespace sturdy
