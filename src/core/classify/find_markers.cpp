#include "core/classify/find_markers.h"

#include <cmath>
#include <numeric>

#include "core/cells/range.h"
#include "core/numeric/order_statistics.h"

namespace sturdy {
namespace {

// A marker fades in over this much evidence.
constexpr double kFadeIn = 2;

struct Excess {
  Index gene;
  Index label;
  double evidence;
};

// Where a class has more outlying cells than chance gives. The bound is Benjamini and Hochberg's:
// the more genes show an excess, the less evidence each one needs.
std::vector<Excess> find_excesses(Input counts, const std::vector<Indices>& members, Index genes) {
  double samples = 0;
  Doubles total(counts.rows);
  for (Index k = 0; k < counts.cols; ++k) {
    samples += real(length(members[k]));
    for (Index g = 0; g < counts.rows; ++g) total[g] += counts(g, k);
  }
  const double overall =
      (std::accumulate(total.begin(), total.end(), 0.0) + 0.5) / (samples * real(counts.rows));
  const double tests = real(2 * genes * counts.cols) + 100;
  std::vector<Excess> found;
  for (Index k = 0; k < counts.cols; ++k) {
    const double size = real(length(members[k]));
    for (Index g = 0; g < counts.rows; ++g) {
      // One sample is never a pattern, so the first outlying cell does not count in full.
      const double count = std::min(counts(g, k), 2 * (counts(g, k) - 1));
      if (!(count > overall * size)) continue;
      const double others = (total[g] - counts(g, k)) / std::max(samples - size, 1.0);
      const double evidence = binomial_evidence(count / size, std::max(overall, others), size);
      if (evidence > kFadeIn) found.push_back({g, k, evidence});
    }
  }
  Doubles evidence;
  for (const Excess& excess : found) evidence.push_back(excess.evidence);
  std::sort(evidence.begin(), evidence.end(), std::greater<>());
  double sure = std::log(tests);
  for (Index r = 0; r < length(evidence); ++r) {
    // A rank that falls just short of its bound lowers it in part, so that it moves smoothly.
    const double bound = std::log(tests / real(r + 1));
    sure = std::min(sure, bound + 4 * std::max(bound - evidence[r], 0.0));
  }
  for (Excess& excess : found) excess.evidence -= sure - kFadeIn;
  found.erase(std::remove_if(found.begin(), found.end(),
                             [](const Excess& own) { return own.evidence <= 0; }),
              found.end());
  return found;
}

// For each excess, what its class's cells on that side were before they were moved.
std::vector<Doubles> far_values(const HeldCells& cells, const std::vector<Excess>& excesses,
                                double side, const std::vector<Indices>& members) {
  std::vector<Doubles> far(excesses.size());
  // The excesses are in the order of their classes.
  for (Index e = 0; e < length(excesses);) {
    const Index k = excesses[e].label;
    Indices place(cells.value.rows, -1);
    for (; e < length(excesses) && excesses[e].label == k; ++e) place[excesses[e].gene] = e;
    for (const Index i : members[k]) {
      for (const MovedCell& cell : cells.moved[i]) {
        if (place[cell.gene] >= 0 && side * (cell.z - cells.value(cell.gene, i)) > 1e-6) {
          far[place[cell.gene]].push_back(cell.z);
        }
      }
    }
  }
  return far;
}

// A marker reaches as far beyond its class's outlying cells as a range does beyond its centre.
Marker describe_marker(Doubles& far, Input range, Index g, double side) {
  const double centre = median(far);
  for (double& z : far) z = std::abs(z - centre);
  const double usual = 1 / range(g, side > 0 ? kHighPrecision : kLowPrecision);
  const double scale = std::max(usual, 1.4826 * median(far));
  return {g, side, centre + side * kFadeFrom * scale, 1 / ((kFadeTo - kFadeFrom) * scale), 0};
}

}  // namespace

void raise_marker_evidence(const ClassSums& sums, const Classes& classes, Index genes,
                           double* evidence) {
  for (const Input counts : {sums.low, sums.high}) {
    for (const Excess& excess : find_excesses(counts, classes.members(), genes)) {
      evidence[excess.gene] = std::max(evidence[excess.gene], excess.evidence);
    }
  }
}

Markers find_markers(const TrainingCells& cells, Input range, const ClassSums& sums,
                     const Classes& classes, Index genes) {
  const std::vector<Indices> members = classes.members();
  Markers markers;
  for (const double side : {-1.0, 1.0}) {
    Indices place(range.rows, -1);
    const std::vector<Excess> excesses =
        find_excesses(side < 0 ? sums.low : sums.high, members, genes);
    std::vector<Doubles> far = far_values(*cells.held, excesses, side, members);
    for (Index e = 0; e < length(excesses); ++e) {
      const Index g = excesses[e].gene;
      const Marker own = describe_marker(far[e], range, g, side);
      if (place[g] < 0) {
        place[g] = length(markers);
        markers.push_back(own);
      }
      Marker& marker = markers[place[g]];
      const double share = std::max(std::min(excesses[e].evidence / kFadeIn, 1.0), marker.share);
      if (side * (own.limit - marker.limit) > 0) marker = own;
      marker.share = share;
    }
  }
  return markers;
}

}  // namespace sturdy
