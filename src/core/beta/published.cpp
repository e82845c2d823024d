#include "core/beta/published.h"

#include <cmath>
#include <numeric>

#include "core/numeric/order_statistics.h"

namespace sturdy {
namespace {

constexpr int kMaxSteps = 500;
constexpr double kTolerance = 1e-10;

bool counts(double cell, const Gaussians& model, Index g) {
  return std::isfinite(cell) && model.variance[g] > 0;
}

double squared_z(double cell, const Gaussians& model, Index g, Index k) {
  const double residual = cell - model.mean(g, k);
  return std::min(residual * residual / model.variance[g], 1e300);
}

double distance(const double* sample, const Gaussians& model, Index k) {
  double total = 0;
  for (Index g = 0; g < model.mean.rows; ++g) {
    if (counts(sample[g], model, g)) total += squared_z(sample[g], model, g, k);
  }
  return total;
}

// Eq. 12, divided by its largest value in the class: eqs. 10 and 11 need only ratios.
Doubles class_weights(Input x, const Indices& rows, const Gaussians& model, Index k, double beta) {
  Doubles weights(rows.size());
  for (Index i = 0; i < length(rows); ++i) weights[i] = distance(x.col(rows[i]), model, k);
  const double nearest = *std::min_element(weights.begin(), weights.end());
  for (double& weight : weights) weight = std::exp(-beta / 2 * (weight - nearest));
  return weights;
}

void start_at_medians(Input x, const Indices& rows, double* mean) {
  Doubles cells;
  for (Index g = 0; g < x.rows; ++g) {
    cells.clear();
    for (const Index i : rows) {
      if (std::isfinite(x(g, i))) cells.push_back(x(g, i));
    }
    mean[g] = median(cells);
  }
}

enum Moment { kWeight, kShift, kSquare, kCount, kMoments };

void weighted_moments(Input x, const Indices& rows, const Doubles& weights, const double* mean,
                      Output sums) {
  sums.fill(0);
  for (Index i = 0; i < length(rows); ++i) {
    for (Index g = 0; g < x.rows; ++g) {
      const double residual = x(g, rows[i]) - mean[g];
      if (!std::isfinite(residual)) continue;
      sums(g, kWeight) += weights[i];
      sums(g, kShift) += weights[i] * residual;
      sums(g, kSquare) += weights[i] * residual * residual;
      sums(g, kCount) += 1;
    }
  }
}

// Applies eqs. 10 and 11 to one gene; returns how far its estimates moved, in SDs.
double update_gene(Input sums, Index g, double beta, Output mean, double& variance) {
  double pooled = 0;
  double count = 0;
  double largest_shift = 0;
  for (Index k = 0; k < mean.cols; ++k) {
    const Input own = sums.columns(k * kMoments, kMoments);
    const double weight = std::max(own(g, kWeight), 1e-300);
    mean(g, k) += own(g, kShift) / weight;
    largest_shift = std::max(largest_shift, std::abs(own(g, kShift) / weight));
    pooled += own(g, kCount) * (1 + beta) * own(g, kSquare) / weight;
    count += own(g, kCount);
    // Without a mean in every class the gene cannot be compared between them.
    if (own(g, kCount) == 0) pooled = kMissing;
  }
  const double before = variance;
  variance = std::isfinite(pooled) ? pooled / count : 0;
  if (variance == 0) return 0;
  return std::max(largest_shift / std::sqrt(variance), std::abs(before / variance - 1));
}

}  // namespace

Doubles estimate_published(Input x, const Classes& classes, double beta, const Executor& executor,
                           Output mean, double* variance) {
  const std::vector<Indices> members = classes.members();
  const Gaussians model{mean, variance};
  const double cells = real(x.rows * x.cols);
  executor.run(classes.count, cells,
               [&](Index k, Index) { start_at_medians(x, members[k], mean.col(k)); });
  std::fill_n(variance, x.rows, 1.0);
  const Matrix sums(x.rows, classes.count * kMoments);
  Doubles effective(classes.count);
  for (int step = 0; step < kMaxSteps; ++step) {
    executor.run(classes.count, cells, [&](Index k, Index) {
      const Doubles w = class_weights(x, members[k], model, k, beta);
      const double total = std::accumulate(w.begin(), w.end(), 0.0);
      effective[k] = total * total / std::inner_product(w.begin(), w.end(), w.begin(), 0.0);
      weighted_moments(x, members[k], w, mean.col(k), sums.columns(k * kMoments, kMoments));
    });
    double moved = 0;
    for (Index g = 0; g < x.rows; ++g) {
      moved = std::max(moved, update_gene(sums, g, beta, mean, variance[g]));
    }
    // Once one sample holds all the weight of every class, no later step can spread it again.
    const bool collapsed = step > 0 && *std::max_element(effective.begin(), effective.end()) < 1.01;
    if (moved < kTolerance || collapsed) break;
  }
  return effective;
}

void published_distances(Input x, const Gaussians& model, Output out) {
  for (Index i = 0; i < x.cols; ++i) {
    for (Index k = 0; k < out.cols; ++k) out(i, k) = distance(x.col(i), model, k);
  }
}

void repair_published(double* sample, const Gaussians& model) {
  double least = kInfinity;
  Index nearest = 0;
  Doubles gaps;
  for (Index k = 0; k < model.mean.cols; ++k) {
    gaps.clear();
    for (Index g = 0; g < model.mean.rows; ++g) {
      if (counts(sample[g], model, g)) gaps.push_back(std::abs(sample[g] - model.mean(g, k)));
    }
    if (length(gaps) < 2) return;
    const auto half = gaps.begin() + std::lrint(real(length(gaps)) / 2);
    std::nth_element(gaps.begin(), half, gaps.end());
    const double smallest_half = std::accumulate(gaps.begin(), half, 0.0);
    if (smallest_half < least) {
      least = smallest_half;
      nearest = k;
    }
  }
  for (Index g = 0; g < model.mean.rows; ++g) {
    const double mean = model.mean(g, nearest);
    if (counts(sample[g], model, g) && std::abs(sample[g] - mean) > least) sample[g] = mean;
  }
}

void published_terms(const double* sample, const Gaussians& model, Output out) {
  out.fill(0);
  for (Index g = 0; g < out.rows; ++g) {
    if (!counts(sample[g], model, g)) continue;
    const double constant = std::log(2 * kPi * model.variance[g]);
    for (Index k = 0; k < out.cols; ++k) {
      out(g, k) = -(constant + squared_z(sample[g], model, g, k)) / 2;
    }
  }
}

}  // namespace sturdy
