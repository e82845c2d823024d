#include "core/kde/tables.h"

#include <cmath>
#include <numeric>
#include <optional>

#define STURDY_LANE_CODE "core/kde/tables_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {
namespace {

// The mass of the floor under every density, and how many samples the pooled bandwidth counts as.
constexpr double kFloor = 0.1;
constexpr double kPooledSamples = 20;

struct Place {
  Index node;
  double beyond;
};

Place place_on(const double* lattice, Index nodes, double value, double weight) {
  const double at = (value / weight - lattice[kFirstNode]) / lattice[kStep];
  const double inside = at > 0 ? std::min(at, real(nodes - 1) - 1e-9) : 0;
  const auto node = static_cast<Index>(inside);
  return {node, inside - real(node)};
}

// One class's cells of one gene. Lengths are in steps of the lattice.
struct BinnedClass {
  Doubles mass;
  double count = 0;
  double spread = 0;
  // What the cells' pairings with themselves add at lags 0 and 1.
  double self_same = 0;
  double self_next = 0;
  double bandwidth = 0;
};

// Fits one gene at a time. The number of nodes is a multiple of 64.
class TableFitter {
 public:
  TableFitter(Index nodes, Index classes, const DensityOptions& options)
      : nodes_(nodes),
        options_(options),
        classes_(classes, {Doubles(nodes)}),
        padded_(3 * nodes),
        squares_(2 * nodes - 1),
        taps_(2 * nodes - 1),
        sums_(nodes),
        pooled_(nodes),
        densities_(nodes, classes) {
    for (Index j = 0; j < length(squares_); ++j) squares_[j] = std::pow(real(j - nodes + 1), 2);
  }

  void bin(Input value, Input weight, const Indices& label, const double* lattice) {
    for (BinnedClass& group : classes_) {
      std::fill(group.mass.begin(), group.mass.end(), 0);
      group.count = group.self_same = group.self_next = 0;
    }
    for (Index i = 0; i < value.cols; ++i) {
      if (label[i] < 0 || !(weight(0, i) > 0)) continue;
      const Place place = place_on(lattice, nodes_, value(0, i), weight(0, i));
      const double upper = weight(0, i) * place.beyond;
      const double lower = weight(0, i) - upper;
      BinnedClass& group = classes_[label[i]];
      group.mass[place.node] += lower;
      group.mass[place.node + 1] += upper;
      group.count += weight(0, i);
      group.self_same += lower * lower + upper * upper;
      group.self_next += lower * upper;
    }
  }

  void choose_bandwidths(double step, double* bandwidth) {
    if (std::isnan(bandwidth[0])) {
      search_and_pool();
      for (Index k = 0; k < length(classes_); ++k)
        bandwidth[k] = classes_[k].bandwidth * step * options_.adjust;
    }
    for (Index k = 0; k < length(classes_); ++k) {
      classes_[k].bandwidth = std::clamp(bandwidth[k] / step, 1e-3, 1e6);
    }
  }

  // Returns the mean divergence of the classes from their mean.
  double tabulate(double* table) {
    const Index classes = length(classes_);
    std::fill(pooled_.begin(), pooled_.end(), 0);
    for (Index k = 0; k < classes; ++k) {
      robust_density(classes_[k], densities_.col(k));
      for (Index j = 0; j < nodes_; ++j) pooled_[j] += densities_(j, k) / real(classes);
    }
    // A kernel's tail would let one cell decide. Each class borrows one sample's worth of the
    // pooled density, and all stand on the same floor, so no ratio is extreme.
    const double floor = kFloor / real(nodes_);
    for (Index k = 0; k < classes; ++k) {
      const double borrowed = 1 / (1 + classes_[k].count);
      double* density = densities_.col(k);
      for (Index j = 0; j < nodes_; ++j) density[j] += borrowed * (pooled_[j] - density[j]) + floor;
      STURDY_KERNEL(natural_logs)(density, nodes_);
    }
    double signal = 0;
    for (Index j = 0; j < nodes_; ++j) {
      double mean = 0;
      for (Index k = 0; k < classes; ++k) mean += densities_(j, k);
      mean /= real(classes);
      for (Index k = 0; k < classes; ++k) {
        table[j * classes + k] = densities_(j, k);
        const double centred = densities_(j, k) - mean;
        signal += pooled_[j] * centred * centred;
      }
    }
    return signal / 2;
  }

 private:
  double spread_of(const BinnedClass& group) const {
    double first = 0;
    double second = 0;
    for (Index j = 0; j < nodes_; ++j) {
      first += group.mass[j] * real(j);
      second += group.mass[j] * real(j * j);
    }
    return group.count > 1 ? std::max(second - first * first / group.count, 0.0) : 0;
  }

  // The autocorrelation of the bins counts the pairs at each lag.
  double search(const BinnedClass& group, double reference) {
    std::copy(group.mass.begin(), group.mass.end(), padded_.begin() + nodes_);
    STURDY_KERNEL(correlate)(&padded_[nodes_], group.mass.data(), nodes_, sums_.data(), nodes_);
    sums_[0] = (sums_[0] - group.self_same) / 2;
    sums_[1] -= group.self_next;
    Index lags = nodes_;
    while (lags > kMaxLanes && sums_[lags - 1] == 0) --lags;
    lags = blocks_of(lags, kMaxLanes) * kMaxLanes;
    const Pairs pairs{{&squares_[nodes_ - 1], lags, 1, lags}, sums_.data(), group.count};
    const double lower = least_tied_bandwidth(reference, 1);
    const double upper = most_bandwidth(reference, lower, true);
    return search_bandwidth(pairs, options_.criterion, {lower}, {upper}, {5, 12, 0.03}, serial())
        .best[0];
  }

  // A small class says little about its own bandwidth, so it leans on those of all classes.
  void search_and_pool() {
    double squares = 0;
    double count = 1e-9;
    for (BinnedClass& group : classes_) {
      squares += group.spread = spread_of(group);
      count += group.count;
    }
    const double pooled_variance = squares / std::max(count - real(length(classes_)), 1.0) + 0.1;
    double mean_log = 0;
    for (BinnedClass& group : classes_) {
      const double variance = (group.spread + 3 * pooled_variance) / (group.count + 2);
      const double reference = std::sqrt(variance) * reference_bandwidth(group.count + 1e-3, 1);
      group.bandwidth = std::log(group.count > 1.5 ? search(group, reference) : reference);
      mean_log += group.count / count * group.bandwidth;
    }
    for (BinnedClass& group : classes_) {
      const double own = group.count / (group.count + kPooledSamples);
      group.bandwidth = std::exp(own * group.bandwidth + (1 - own) * mean_log);
    }
  }

  // A convolution on the lattice. Valid until the next call.
  Smoother smoother_at(double bandwidth, double bandwidths) {
    const Index reach = std::min(static_cast<Index>(bandwidths * bandwidth) + 1, nodes_ - 1);
    const double rate = -0.5 / (bandwidth * bandwidth);
    STURDY_KERNEL(gaussian)(&squares_[nodes_ - 1 - reach], 2 * reach + 1, rate, taps_.data());
    return [this, reach](const Doubles& weights, Doubles& sums) {
      std::copy(weights.begin(), weights.end(), padded_.begin() + nodes_);
      STURDY_KERNEL(correlate)
      (&padded_[nodes_ - reach], taps_.data(), 2 * reach + 1, sums.data(), nodes_);
    };
  }

  // Mass at each node; it sums to 1 but for what falls off the ends.
  void robust_density(const BinnedClass& group, double* out) {
    weigh_kernels(
        group.mass, {group.bandwidth}, options_,
        [this](const Doubles& widths, double reach) { return smoother_at(widths[0], reach); },
        state_);
    smoother_at(group.bandwidth, 5)(state_.weights, sums_);
    const double total = std::accumulate(state_.weights.begin(), state_.weights.end(), 1e-300);
    const double unit = 1 / (total * std::max(std::sqrt(2 * kPi) * group.bandwidth, 1.0));
    for (Index j = 0; j < nodes_; ++j) out[j] = sums_[j] * unit;
  }

  Index nodes_;
  DensityOptions options_;
  std::vector<BinnedClass> classes_;
  Doubles padded_;
  Doubles squares_;
  Doubles taps_;
  Doubles sums_;
  Doubles pooled_;
  Matrix densities_;
  Reweighting state_;
};

}  // namespace

void DensityTables::add_scores(Index table, Input value, Input weight, Output out) const {
  const Index classes = out.cols;
  const Index nodes = values.rows / classes;
  for (Index i = 0; i < out.rows; ++i) {
    if (!(weight(0, i) > 0)) continue;
    const Place place = place_on(lattice.col(table), nodes, value(0, i), weight(0, i));
    const double* at = &values(place.node * classes, table);
    const auto entry = [&](Index k) { return at[k] + place.beyond * (at[classes + k] - at[k]); };
    double mean = 0;
    for (Index k = 0; k < classes; ++k) mean += entry(k);
    mean /= real(classes);
    for (Index k = 0; k < classes; ++k) out(i, k) += weight(0, i) * (entry(k) - mean);
  }
}

void fit_tables(Input value, Input weight, const Classes& classes, Input lattice,
                const TableOptions& options, const Executor& executor, Output values,
                double* signal) {
  constexpr Index kGroup = 16;
  std::vector<std::optional<TableFitter>> fitters(executor.threads());
  const double work = real(value.rows) * real(value.cols + 20 * values.rows);
  executor.run(blocks_of(value.rows, kGroup), work, [&](Index item, Index worker) {
    std::optional<TableFitter>& fitter = fitters[worker];
    if (!fitter) fitter.emplace(values.rows / classes.count, classes.count, options.density);
    for (Index g = item * kGroup; g < std::min((item + 1) * kGroup, value.rows); ++g) {
      fitter->bin(value.band(g, 1), weight.band(g, 1), classes.label, lattice.col(g));
      fitter->choose_bandwidths(lattice(kStep, g), options.bandwidth.col(g));
      signal[g] = fitter->tabulate(values.col(g));
    }
  });
}

}  // namespace sturdy
