#include "core/cells/range.h"

#include <cmath>

#include "core/numeric/order_statistics.h"

namespace sturdy {
namespace {

// A scale this many times from the typical one is taken to be in other units.
constexpr double kUnlikeUnits = 10;
// Classes are compared by how far they reach at this many scales.
constexpr double kReach = 3.5;

double typical_scale(const RobustFit& fit) {
  Doubles scales;
  scales.reserve(fit.pooled.rows);
  for (Index g = 0; g < fit.pooled.rows; ++g) {
    if (fit.pooled(g, 0) > 0) scales.push_back(fit.pooled(g, 0));
  }
  return median(scales);
}

double grand_centre(const RobustFit& fit, const Doubles& class_shares, Index g) {
  double total = 0;
  double share = 0;
  for (Index k = 0; k < fit.centre.cols; ++k) {
    if (std::isnan(fit.centre(g, k))) continue;
    total += class_shares[k] * fit.centre(g, k);
    share += class_shares[k];
  }
  return share > 0 ? total / share : 0;
}

// Works in units of the gene's pooled scale, where nothing overflows.
void describe_gene(const RobustFit& fit, const Doubles& class_shares, double typical,
                   const RangeOptions& options, Index g, Output out) {
  const double pooled = fit.pooled(g, 0);
  const double centre = out(g, kCentre) = grand_centre(fit, class_shares, g);
  if (!(pooled > std::max(1e-13 * std::abs(centre), 1e-305))) {
    for (Index column = kLow; column < kRangeColumns; ++column) out(g, column) = 0;
    out(g, kPrecision) = kMissing;
    return;
  }
  const double unit = 1 / pooled;
  const double ratio = 1 + options.alike * (typical * unit - 1);
  const double df = std::max(fit.present(g, 0) - real(fit.centre.cols), 1.0);
  // The quietest of many genes is this much too quiet by chance. A robust scale has about half
  // of the degrees of freedom.
  const auto chance = [&] { return std::pow(real(out.rows), 2 / df); };
  const bool like_units =
      typical * unit > 1 / kUnlikeUnits &&
      (typical * unit < kUnlikeUnits || typical * unit < kUnlikeUnits * chance());
  const double within =
      like_units ? std::sqrt((df + kModeration * ratio * ratio) / (df + kModeration)) : 1;
  // A scale from few samples is uncertain, so new cells stray further than it says.
  const double allowance = 1 + 2 / (df + (like_units ? options.alike * kModeration : 0));
  double between = 0;
  double low = kInfinity;
  double high = -kInfinity;
  double low_scale = 0;
  double high_scale = 0;
  for (Index k = 0; k < fit.centre.cols; ++k) {
    if (std::isnan(fit.centre(g, k))) continue;
    const double at = std::clamp((fit.centre(g, k) - centre) * unit, -1e100, 1e100);
    const double scale = allowance * std::max(fit.scale(g, k) * unit, within);
    between += class_shares[k] * at * at;
    if (at - kReach * scale < low - kReach * low_scale) {
      low = at;
      low_scale = scale;
    }
    if (at + kReach * scale > high + kReach * high_scale) {
      high = at;
      high_scale = scale;
    }
  }
  const double spread = std::sqrt(within * within + between);
  const double precision = 1 / spread;
  out(g, kPrecision) = unit * precision;
  out(g, kLow) = low * precision;
  out(g, kHigh) = high * precision;
  const double steepness = std::sqrt(std::min(options.beta / kDefaultBeta, 1.0));
  out(g, kLowPrecision) = steepness * spread / low_scale;
  out(g, kHighPrecision) = steepness * spread / high_scale;
  out(g, kTieFloor) = fit.floor(g, 0) * unit * precision;
  out(g, kTypical) = like_units ? ratio * precision : 0;
}

}  // namespace

void build_range(const RobustFit& fit, const Doubles& class_shares, const RangeOptions& options,
                 const Executor& executor, Output out) {
  const double typical = options.alike > 0 ? typical_scale(fit) : kMissing;
  constexpr Index kBand = 1024;
  executor.run(blocks_of(out.rows, kBand), real(out.rows * fit.centre.cols),
               [&](Index band, Index) {
                 for (Index g = band * kBand; g < std::min((band + 1) * kBand, out.rows); ++g) {
                   describe_gene(fit, class_shares, typical, options, g, out);
                 }
               });
}

}  // namespace sturdy
