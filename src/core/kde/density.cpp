#include "core/kde/density.h"

#include <cmath>
#include <numeric>

#define STURDY_LANE_CODE "core/kde/density_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {
namespace {

// Kernel sums at the sorted points of a support, each over the points within reach.
class SupportSmoother {
 public:
  SupportSmoother(Input points, Doubles bandwidth, double reach, const Executor& executor)
      : points_(points),
        bandwidth_(std::move(bandwidth)),
        executor_(executor),
        before_(points.rows, -1),
        changes_(points.rows + 1),
        scratch_(executor.threads(), Doubles(points.rows)) {
    const double* along = points.col(0);
    const double* end = along + points.rows;
    for (const double* at = along; at != end; ++at) {
      firsts_.push_back(std::lower_bound(along, at, *at - reach * bandwidth_[0]) - along);
      lasts_.push_back(std::upper_bound(at, end, *at + reach * bandwidth_[0]) - along);
    }
  }

  void operator()(const Doubles& weights, Doubles& sums) {
    constexpr Index kPart = 64;
    // After the first step most weights stand still, and so do the sums that only they reach.
    for (Index i = 0; i < points_.rows; ++i) {
      changes_[i + 1] = changes_[i] + (weights[i] != before_[i] ? 1 : 0);
    }
    before_ = weights;
    const double work = real(points_.rows) * real(changes_.back()) / 50;
    executor_.run(blocks_of(points_.rows, kPart), work, [&](Index part, Index worker) {
      for (Index i = part * kPart; i < std::min((part + 1) * kPart, points_.rows); ++i) {
        if (changes_[lasts_[i]] == changes_[firsts_[i]]) continue;
        const Index count = lasts_[i] - firsts_[i];
        const Density near{points_.band(firsts_[i], count), &weights[firsts_[i]],
                           bandwidth_.data()};
        double* exponents = scratch_[worker].data();
        STURDY_KERNEL(half_squares)(near, &points_(i, 0), points_.stride, exponents);
        sums[i] = STURDY_KERNEL(kernel_sum)(exponents, near.weights, count, 0);
      }
    });
  }

 private:
  Input points_;
  Doubles bandwidth_;
  const Executor& executor_;
  Doubles before_;
  Indices changes_;
  Indices firsts_;
  Indices lasts_;
  std::vector<Doubles> scratch_;
};

Doubles robust_factors(const Support& support, const Doubles& bandwidth,
                       const DensityOptions& options, const Executor& executor) {
  const SmootherAt smoother_at = [&](const Doubles& widths, double reach) {
    return SupportSmoother(support.points, widths, reach, executor);
  };
  Reweighting state;
  weigh_kernels(support.mass, bandwidth, options, smoother_at, state);
  return state.factors;
}

double kept_mass(const Support& support, const Doubles& factors) {
  return std::inner_product(factors.begin(), factors.end(), support.mass.begin(), 0.0);
}

}  // namespace

DensityFit fit_density(Input x, const Doubles& bandwidth, const DensityOptions& options,
                       const Executor& executor) {
  Support support = support_of(x);
  Doubles factors(support.mass.size(), 1);
  const auto find_bandwidth = [&] {
    HhoResult result = bandwidth_of(x, support, factors, options.criterion, executor);
    for (double& width : result.best) width *= options.adjust;
    return result;
  };
  HhoResult search = bandwidth.empty() ? find_bandwidth() : HhoResult();
  for (Index j = 0; j < length(bandwidth); ++j) {
    search.best.push_back(std::clamp(bandwidth[j] / support.axes[j].narrow, 1e-150, 1e150));
  }
  factors = robust_factors(support, search.best, options, executor);
  // Outliers widen the bandwidth, so it is chosen again without them.
  if (options.adaptive && bandwidth.empty() && kept_mass(support, factors) < 0.95 * real(x.rows)) {
    search = find_bandwidth();
    factors = robust_factors(support, search.best, options, executor);
  }
  if (!(kept_mass(support, factors) > 0)) std::fill(factors.begin(), factors.end(), 1);

  const double total = kept_mass(support, factors);
  DensityFit fit{std::move(support.points), support.mass, search.best,
                 Doubles(x.rows),           factors,      search.trace};
  for (Index i = 0; i < length(factors); ++i) fit.weights[i] *= factors[i] / total;
  for (Index i = 0; i < x.rows; ++i) fit.sample_weights[i] = factors[support.of_sample[i]] / total;
  for (Index j = 0; j < x.cols; ++j) {
    const Axis& axis = support.axes[j];
    fit.bandwidth[j] = bandwidth.empty() ? fit.bandwidth[j] * axis.narrow : bandwidth[j];
    for (double& value : fit.trace) value /= axis.narrow;
    for (Index i = 0; i < fit.points.rows; ++i) {
      fit.points(i, j) = axis.centre + fit.points(i, j) * axis.narrow;
    }
  }
  return fit;
}

Matrix complete_samples(Input x, const Indices& samples) {
  Matrix out(length(samples), x.rows);
  out.rows = 0;
  for (const Index i : samples) {
    if (!std::all_of(x.col(i), x.col(i) + x.rows, [](double cell) { return std::isfinite(cell); }))
      continue;
    for (Index j = 0; j < x.rows; ++j) out(out.rows, j) = x(j, i);
    ++out.rows;
  }
  return out;
}

double log_density(const Density& density, const double* point, Index step, Doubles& scratch) {
  scratch.resize(density.points.rows);
  const double least = STURDY_KERNEL(half_squares)(density, point, step, scratch.data());
  const double sum =
      STURDY_KERNEL(kernel_sum)(scratch.data(), density.weights, density.points.rows, least);
  double result = std::log(sum) - least;
  for (Index j = 0; j < density.points.cols; ++j) {
    if (std::isfinite(point[j * step]))
      result -= std::log(std::sqrt(2 * kPi) * density.bandwidth[j]);
  }
  return result;
}

}  // namespace sturdy
