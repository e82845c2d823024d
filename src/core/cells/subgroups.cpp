#include "core/cells/subgroups.h"

#include <array>
#include <tuple>
#include <utility>

#include "core/cells/range.h"
#include "core/numeric/order_statistics.h"

namespace sturdy {
namespace {

constexpr Index kFewestMembers = 3;
// How often a member's cell is taken to be far in one of its subgroup's genes.
constexpr double kMemberRate = 0.75;

// Far cells by array and by gene. Outside a bicluster they fall at each array's own rate, so that
// damaged arrays, which share many by chance, form none.
class FarTable {
 public:
  FarTable(std::vector<FarCells> arrays, Index genes)
      : arrays_(std::move(arrays)), holders_(2 * genes), hits_(2 * genes), gains_(2 * genes) {
    for (Index i = 0; i < length(arrays_); ++i) {
      std::array<double, 2> count{1, 1};
      for (const int cell : arrays_[i]) {
        holders_[cell].push_back(static_cast<int>(i));
        count[cell % 2] += 1;
      }
      rates_.push_back({count[0] / real(genes + 1), count[1] / real(genes + 1)});
    }
  }

  // An array and the one that shares most of its cells beyond chance.
  Bicluster seed(Index i) const {
    Doubles shared(arrays_.size());
    for (const int cell : arrays_[i]) {
      for (const int j : holders_[cell]) shared[j] += 1;
    }
    Index partner = i;
    double best = 0;
    for (Index j = 0; j < length(arrays_); ++j) {
      const double chance =
          real(length(holders_)) / 2 * (rates_[i][0] * rates_[j][0] + rates_[i][1] * rates_[j][1]);
      const double excess = (shared[j] - chance) / std::sqrt(chance + 1);
      if (j != i && excess > best) std::tie(best, partner) = std::pair(excess, j);
    }
    Bicluster pair;
    if (best < 2) return pair;
    std::set_intersection(arrays_[i].begin(), arrays_[i].end(), arrays_[partner].begin(),
                          arrays_[partner].end(), std::back_inserter(pair.cells));
    // Chance makes up much of what two arrays share, so a third need not have most of it.
    pair.samples = members(pair.cells, 0.3);
    return pair;
  }

  // Chooses the genes for the samples and the samples for the genes, in turn.
  Bicluster refine(Bicluster found) {
    for (int step = 0; step < 4 && length(found.samples) >= kFewestMembers; ++step) {
      choose_cells(found);
      Indices next = members(found.cells, kMemberRate);
      if (next == found.samples) return found;
      found.samples = std::move(next);
    }
    choose_cells(found);
    return found;
  }

  void remove(const Bicluster& found) {
    const auto drop = [](auto& from, const auto& sorted) {
      const auto listed = [&](int x) {
        return std::binary_search(sorted.begin(), sorted.end(), x);
      };
      from.erase(std::remove_if(from.begin(), from.end(), listed), from.end());
    };
    for (const Index i : found.samples) drop(arrays_[i], found.cells);
    for (const int cell : found.cells) drop(holders_[cell], found.samples);
  }

 private:
  // Log likelihood ratios for an array's far cell, and for one that is not far.
  static std::pair<double, double> log_ratios(double member_rate, double rate) {
    rate = std::min(rate, member_rate);
    return {std::log(member_rate / rate), std::log((1 - member_rate) / (1 - rate))};
  }

  Indices members(const FarCells& cells, double member_rate) const {
    std::vector<std::array<double, 2>> held(arrays_.size());
    std::array<double, 2> total{};
    for (const int cell : cells) {
      total[cell % 2] += 1;
      for (const int i : holders_[cell]) held[i][cell % 2] += 1;
    }
    Indices chosen;
    for (Index i = 0; i < length(arrays_); ++i) {
      if (held[i][0] + held[i][1] <= (total[0] + total[1]) * member_rate * 2 / 3) continue;
      double evidence = 0;
      for (Index side = 0; side < 2; ++side) {
        const auto [hit, miss] = log_ratios(member_rate, rates_[i][side]);
        evidence += held[i][side] * hit + (total[side] - held[i][side]) * miss;
      }
      if (evidence > std::log(real(length(arrays_)))) chosen.push_back(i);
    }
    return chosen;
  }

  void choose_cells(Bicluster& found) {
    const double size = real(length(found.samples));
    const double others = real(length(arrays_)) - size;
    std::array<double, 2> all_missed{};
    FarCells seen;
    for (const Index i : found.samples) {
      const std::array ratios{log_ratios(kMemberRate, rates_[i][0]),
                              log_ratios(kMemberRate, rates_[i][1])};
      for (Index side = 0; side < 2; ++side) all_missed[side] += ratios[side].second;
      for (const int cell : arrays_[i]) {
        if (hits_[cell]++ == 0) seen.push_back(cell);
        gains_[cell] += ratios[cell % 2].first - ratios[cell % 2].second;
      }
    }
    found.cells.clear();
    found.evidence = -size * std::log(real(length(arrays_)));
    // Naming the k-th gene of a set costs log(genes / k), and k is not yet known.
    const double least = std::log(real(length(holders_)) / 10);
    for (const int cell : seen) {
      const double hits = std::exchange(hits_[cell], 0);
      double gain = std::exchange(gains_[cell], 0) + all_missed[cell % 2];
      if (gain <= least || hits < kFewestMembers) continue;
      // A gene that is often far in other arrays too says less.
      const double elsewhere = (real(length(holders_[cell])) - hits + 0.1) / (others + 1);
      const auto [hit, miss] = log_ratios(kMemberRate, elsewhere);
      gain = std::min(gain, hits * hit + (size - hits) * miss);
      if (gain <= least) continue;
      found.cells.push_back(cell);
      found.evidence += gain - std::log(real(length(holders_)) / real(length(found.cells)));
    }
    std::sort(found.cells.begin(), found.cells.end());
  }

  std::vector<FarCells> arrays_;
  std::vector<std::vector<int>> holders_;
  std::vector<std::array<double, 2>> rates_;
  // Scratch for choose_cells(), which leaves them at 0.
  std::vector<int> hits_;
  Doubles gains_;
};

// One gene alone could be a bad probe.
bool is_real(const Bicluster& found) {
  return length(found.samples) >= kFewestMembers && length(found.cells) > 1 && found.evidence > 5;
}

// In standard errors. It is lenient, since a limit only spares cells that are near the others.
constexpr double kLean = 2;

// The end of the members' own range, if most of them lean one way; or 0.
double usual_limit(Doubles& cells, double centre) {
  if (centre <= std::max(kLean / std::sqrt(real(length(cells))), 0.9)) return 0;
  for (double& cell : cells) cell = std::abs(cell - centre);
  return centre + kFadeFrom * std::max(1.0, 1.4826 * median(cells));
}

// A marker may be strong in only one or two members. The furthest is believed if the others lean
// its way, and the more so the more members there are for a spike to hit. Otherwise the limit is 0.
double seen_limit(Input z, Index gene, double side, const std::vector<bool>& damaged) {
  const double others = real(z.cols - 1);
  const double support = 0.5 * std::max(others / 5, 1.0);
  double furthest = 0;
  double sum = 0;
  for (Index i = 0; i < z.cols; ++i) {
    const double cell = side * z(gene, i);
    if (std::isnan(cell) || (damaged[i] && cell > kFadeFrom)) continue;
    furthest = std::max(furthest, cell);
    sum += std::clamp(cell, -kFadeTo, kFadeTo);
  }
  return sum - std::min(furthest, kFadeTo) > support * others ? furthest + 1 : 0;
}

}  // namespace

FarCells far_cells(const double* z, Index genes) {
  FarCells cells;
  for (int g = 0; g < genes; ++g) {
    if (std::abs(z[g]) > kFadeFrom) cells.push_back(2 * g + (z[g] > 0 ? 1 : 0));
  }
  return cells;
}

std::vector<Bicluster> find_biclusters(std::vector<FarCells> arrays, Index genes, Index most) {
  const Index count = length(arrays);
  FarTable table(std::move(arrays), genes);
  std::vector<Bicluster> candidates;
  for (Index i = 0; i < count; ++i) {
    Bicluster found = table.refine(table.seed(i));
    if (is_real(found)) candidates.push_back(std::move(found));
  }
  std::stable_sort(candidates.begin(), candidates.end(),
                   [](const Bicluster& a, const Bicluster& b) { return a.evidence > b.evidence; });
  std::vector<Bicluster> chosen;
  for (const Bicluster& candidate : candidates) {
    if (length(chosen) == most) break;
    // What a clearer one has explained is no evidence for this one.
    Bicluster found = table.refine(candidate);
    if (!is_real(found)) continue;
    table.remove(found);
    chosen.push_back(std::move(found));
  }
  return chosen;
}

Subgroup describe_subgroup(Input z, const FarCells& shared) {
  // A damaged array's far cells are no evidence.
  std::vector<bool> damaged;
  for (Index i = 0; i < z.cols; ++i) {
    const auto is_spike = [&](Index g) { return std::abs(z(g, i)) > 2 * kFadeTo; };
    double spikes = 0;
    for (Index g = 0; g < z.rows; ++g) spikes += is_spike(g) ? 1 : 0;
    for (const int cell : shared) spikes -= is_spike(cell / 2) ? 1 : 0;
    damaged.push_back(spikes > 0.002 * real(z.rows));
  }
  Subgroup out;
  Doubles cells;
  for (int g = 0; g < z.rows; ++g) {
    double sum = 0;
    for (Index i = 0; i < z.cols; ++i) sum += std::isnan(z(g, i)) ? 0 : z(g, i);
    if (sum * sum <= kLean * kLean * real(z.cols)) continue;
    const double side = std::copysign(1, sum);
    cells.clear();
    for (Index i = 0; i < z.cols; ++i) {
      if (!std::isnan(z(g, i))) cells.push_back(side * z(g, i));
    }
    const double centre = median(cells);
    const double limit = std::max(usual_limit(cells, centre), seen_limit(z, g, side, damaged));
    if (limit == 0) continue;
    out.genes.push_back(g);
    out.limits.push_back(side * limit);
    if (centre > 0 &&
        std::binary_search(shared.begin(), shared.end(), 2 * g + (side > 0 ? 1 : 0))) {
      out.signature.push_back({g, side * centre, side * centre, 1});
    }
  }
  return out;
}

}  // namespace sturdy
