#include "core/cells/cell_model.h"

#include <cmath>

#include "core/cells/pilot.h"
#include "core/numeric/products.h"

namespace sturdy {

// Sums over the cells of one array that have lost some of their weight.
struct SignalSums {
  double outlying = 0;
  double lost = 0;
  double lost_signal = 0;
  double kept_signal = 0;
  double concentration = 0;
};

}  // namespace sturdy

#define STURDY_LANE_CODE "core/cells/cell_model_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {
namespace {

// Where a residual is as likely to come from damage, at this rate over 3 scales, as from noise.
double even_odds_distance(double mild_rate) {
  const double damage_density = std::clamp(mild_rate, 0.001, 0.15) / 3;
  return std::sqrt(-2 * std::log(damage_density * std::sqrt(2 * kPi)));
}

// Far cells that hold most of the signal, beyond chance, are a strong form of a class, not damage.
bool are_strong_markers(const SignalSums& sums, double present) {
  constexpr double kLeastEvidence = 10;
  return sums.lost_signal > 0.5 && binomial_evidence(sums.lost_signal, sums.lost / present,
                                                     1 / sums.concentration) > kLeastEvidence;
}

// A lone cell does not count.
bool holds_one_value(const double* cells, Index count) {
  const double* first =
      std::find_if(cells, cells + count, [](double x) { return std::isfinite(x); });
  Index equal = 0;
  for (const double* cell = first; cell != cells + count; ++cell) {
    if (std::isfinite(*cell) && *cell != *first) return false;
    equal += *cell == *first ? 1 : 0;
  }
  return equal > 1;
}

// An array without any cell stays empty.
void fill_censored(const CellView& view, const CellModel& model, double* cells) {
  if (std::none_of(cells, cells + view.genes(), [](double x) { return std::isfinite(x); })) return;
  for (Index g = 0; g < view.genes(); ++g) {
    if (std::isfinite(cells[g]) || !view.has(g)) continue;
    cells[g] = model.range(g, kCentre) + model.censored[g] / model.range(g, kPrecision);
  }
}

// Once this is taken out too, the robust offset matters only for finding outliers, and scores are
// exactly linear in the other cells.
double offset_left_over(const CellModel& model, const Arrays& array) {
  if (model.reference.empty()) return 0;
  const double mean = STURDY_KERNEL(reference_mean)(model, array);
  const double removed = model.transform.log ? 0 : array.diagnostics(kOffset, 0);
  return std::isnan(mean) ? 0 : model.transform.share * (mean + removed) - removed;
}

void restore_markers(const CellModel& model, const Arrays& array) {
  for (const Marker& marker : model.markers) {
    const Index g = marker.gene;
    const double z = array.z(g, 0);
    const double edge = range_edge(model.range, g, marker.side, kFadeTo);
    if (marker.side * (z - edge) >= 0 && marker.side * (marker.limit - z) >= 0) {
      array.diagnostics(kFar, 0) -= marker.share;
    }
    marker.restore(z, array.value(g, 0), array.weight(g, 0));
  }
}

// Every far cell counts, as if it lay just beyond the classes.
void clamp_far_cells(const CellModel& model, const Arrays& array) {
  const auto clamp = [&](Index g, double side, double limit) {
    if (array.weight(g, 0) == 1) return;
    Marker{g, side, limit, 0, 1}.restore(array.z(g, 0), array.value(g, 0), array.weight(g, 0));
  };
  for (const Marker& marker : model.markers) clamp(marker.gene, marker.side, marker.limit);
  for (Index g = 0; g < array.z.rows; ++g) {
    const double side = array.z(g, 0) > array.value(g, 0) ? 1 : -1;
    clamp(g, side, range_edge(model.range, g, side, 1));
  }
}

// A class whose signature is under 6 SDs in all, or absent, is harder to rule out. An array that
// lies between two classes lacks half of each, and is counted as less.
double least_shortfall(const CellModel& model, const double* z) {
  double least = kInfinity;
  double second = kInfinity;
  for (const Signature& signature : model.classes) {
    const double found = shortfall(signature, z);
    double strength = 0;
    for (const SignatureGene& gene : signature) strength += gene.weight;
    const double own = std::isnan(found) ? 0 : found * std::min(std::sqrt(strength) / 6, 1.0);
    second = std::min(second, std::max(least, own));
    least = std::min(least, own);
  }
  return model.classes.empty() ? kMissing : std::min(least, (least + second) / 2 - 0.12);
}

// Sets kSubgroups, and gives the genes whose moved cells those subgroups share, in order.
Indices shared_cells(const CellModel& model, const Arrays& array) {
  Indices genes;
  array.diagnostics(kSubgroups, 0) = 0;
  for (int s = 0; s < length(model.subgroups); ++s) {
    const Subgroup& subgroup = model.subgroups[s];
    if (!(shortfall(subgroup.signature, array.z.data) < 0.5)) continue;
    array.diagnostics(kSubgroups, 0) += std::ldexp(1, s);
    for (Index r = 0; r < length(subgroup.genes); ++r) {
      const Index g = subgroup.genes[r];
      const double share = array.z(g, 0) / subgroup.limits[r];
      if (share > 0 && share <= 1 && array.z(g, 0) != array.value(g, 0)) genes.push_back(g);
    }
  }
  std::sort(genes.begin(), genes.end());
  genes.erase(std::unique(genes.begin(), genes.end()), genes.end());
  return genes;
}

void impute(const Pilot& pilot, Output room, const CellModel& model, const Arrays& block) {
  const Arrays predictors = pilot.take(block, room);
  const auto round = [&](const CellModel& own, const Arrays& arrays) {
    const Matrix coefficients(own.imputer.loadings.cols, arrays.z.cols, 0);
    add_inner_products(pilot.model().imputer.loadings, predictors.value, coefficients);
    predict_cells(own.imputer, coefficients, nullptr, arrays);
    for (Index i = 0; i < arrays.z.cols; ++i) {
      judge_residuals(own, mild_rates(own.imputer.range, arrays.weight.col(i)), arrays.part(i, 1));
    }
  };
  round(pilot.model(), predictors);
  pilot.give(predictors, block);
  round(model, block);
}

}  // namespace

ProfileFit normalise_sample(const CellModel& model, Index feature_count, bool is_new,
                            const Arrays& sample) {
  STURDY_KERNEL(count_raw_cells)(real(feature_count), sample);
  double* values = sample.z.data;
  const double* raw = sample.value.data;
  const bool is_constant = holds_one_value(values, sample.z.rows);
  const bool has_profile = !is_constant && (model.transform.log || !model.reference.empty());
  if (has_profile) sample.value.assign(sample.z);
  model.transform.apply(values, sample.z.rows, sample.diagnostics(kOffset, 0));
  Alignment alignment;
  if (has_profile) alignment.fit = compare_with_profile(raw, values, model.transform, model.range);
  if (has_profile && is_new && model.alignment) {
    alignment = align_sample(raw, sample.diagnostics(kTotal, 0), alignment.fit, model.transform,
                             model.range, *model.alignment, values);
  }
  sample.diagnostics(kVarianceRatio, 0) = is_constant ? 0 : alignment.fit.variance_ratio;
  sample.diagnostics(kProfileCorrelation, 0) = alignment.fit.correlation;
  sample.diagnostics(kLogZScoreSd, 0) = alignment.fit.log_z_score_sd;
  sample.diagnostics(kIsTransformSwitched, 0) = alignment.is_transform_switched ? 1 : 0;
  sample.diagnostics(kAlignmentIntercept, 0) = alignment.intercept;
  sample.diagnostics(kAlignmentScale, 0) = alignment.scale;
  sample.diagnostics(kBlendWeight, 0) = alignment.blend_weight;
  return alignment.fit;
}

void start_arrays(const CellView& view, Index first, const double* offsets,
                  const OffsetFinder& offset_of, const CellModel& model, const Arrays& block) {
  Doubles scratch;
  Index given = 0;
  for (Index g = 0; g < view.genes(); ++g) given += view.has(g) ? 1 : 0;
  for (Index i = 0; i < block.z.cols; ++i) {
    block.diagnostics(kOffset, i) =
        offsets != nullptr ? offsets[first + i] : offset_of(block.z.col(i), scratch);
    const ProfileFit fit = normalise_sample(model, given, offsets == nullptr, block.part(i, 1));
    const bool blank = block.diagnostics(kVarianceRatio, i) == 0;
    if (model.censored != nullptr && !blank) fill_censored(view, model, block.z.col(i));
    // Logging an array twice flattens it, which a size factor then hides. Damage only widens it.
    const bool flat = model.transform.log && (blank || fit.centre_variance_ratio < 0.15);
    STURDY_KERNEL(judge_by_class)(model, block.part(i, 1));
    if (flat && block.diagnostics(kPresent, i) >= 10)
      block.diagnostics(kFar, i) = block.diagnostics(kPresent, i);
  }
}

void predict_cells(const Imputer& imputer, Input coefficients, const double* own_leverage,
                   const Arrays& block) {
  combine_columns(imputer.loadings, coefficients, block.weight);
  for (Index i = 0; i < block.z.cols; ++i) {
    const double own = own_leverage != nullptr ? own_leverage[i] : 0;
    STURDY_KERNEL(leave_cell_out)(imputer.leverage, own, block.part(i, 1));
  }
}

MildRates mild_rates(Input residual_range, const double* residuals) {
  MildRates rates{};
  STURDY_KERNEL(count_mild)(residual_range, residuals, rates.data());
  return rates;
}

void judge_residuals(const CellModel& model, MildRates rates, const Arrays& array) {
  // An array's own rates count once it has more cells than this; before that, the training rates.
  constexpr double kPriorCells = 200;
  const double own =
      array.diagnostics(kPresent, 0) / (array.diagnostics(kPresent, 0) + kPriorCells);
  std::array<double, 2> ends{};
  for (Index side = 0; side < 2; ++side) {
    const double rate = own * rates[side] + (1 - own) * model.imputer.mild_rates[side];
    // Steeper than even odds, so that in a clean array under 1% of the cells lose weight.
    ends[side] = 2.5 + 1.3 * (even_odds_distance(rate) - 2.5);
  }
  STURDY_KERNEL(judge_by_residual)(model, ends[0], ends[1], array);
}

void review_cells(const CellModel& model, const Arrays& block) {
  for (Index i = 0; i < block.z.cols; ++i) {
    const Arrays array = block.part(i, 1);
    array.diagnostics(kLeftOver, 0) = offset_left_over(model, array);
    if (model.alignment) {
      double& weight = array.diagnostics(kBlendWeight, 0);
      weight =
          std::max(weight, compute_misfit_weight(array.diagnostics(kMisfit, 0), *model.alignment));
    }
    restore_markers(model, array);
    SignalSums sums = STURDY_KERNEL(sum_signal)(model.signal, array);
    if (are_strong_markers(sums, array.diagnostics(kPresent, 0))) {
      clamp_far_cells(model, array);
      sums = STURDY_KERNEL(sum_signal)(model.signal, array);
    }
    const Indices shared = shared_cells(model, array);
    array.diagnostics(kOutlying, 0) = sums.outlying - real(length(shared));
    for (const Index g : shared) {
      const double side = std::copysign(1, array.z(g, 0));
      const bool far = side * (array.z(g, 0) - range_edge(model.range, g, side, kFadeTo)) >= 0;
      array.diagnostics(kFar, 0) -= far ? 1 : 0;
    }
    array.diagnostics(kShortfall, 0) = least_shortfall(model, array.z.data);
    array.diagnostics(kSignalLeft, 0) = sums.kept_signal;
  }
}

void finish_cells(const CellModel& model, const Arrays& block) {
  if (model.reference.empty() && model.imputer.loadings.empty()) return;
  for (Index i = 0; i < block.z.cols; ++i) {
    STURDY_KERNEL(weigh_and_recentre)(model, block.part(i, 1));
  }
}

void for_each_arrays(const CellView& view, const double* offsets, const CellModel& model,
                     const Executor& executor, Output diagnostics, const ArraysBody& body) {
  const Index size = block_size(view);
  const OffsetFinder offset_of(model.transform, offsets == nullptr ? model.reference : Input());
  const Pilot pilot(model);
  std::vector<Matrix> buffers(executor.threads());
  std::vector<Matrix> pilot_rooms(executor.threads());
  for_each_block(view, executor, [&](Output z, Index first, Index worker) {
    Matrix& buffer = buffers[worker];
    if (buffer.empty()) {
      buffer = Matrix(blocks_of(view.genes(), kMaxLanes) * kMaxLanes, 2 * size);
      pilot_rooms[worker] = pilot.new_room(size);
    }
    const Output room = buffer.band(0, view.genes());
    const Arrays block{z, room.columns(0, z.cols), room.columns(size, z.cols),
                       diagnostics.columns(first, z.cols)};
    start_arrays(view, first, offsets, offset_of, model, block);
    if (!model.imputer.loadings.empty()) impute(pilot, pilot_rooms[worker], model, block);
    review_cells(model, block);
    body(block, first);
  });
}

std::vector<Replacement> replacements(const CellModel& model, const Arrays& array) {
  std::vector<Replacement> found;
  const Indices shared = shared_cells(model, array);
  for (Index g = 0; g < array.z.rows; ++g) {
    if (array.value(g, 0) == array.z(g, 0) || std::isnan(array.z(g, 0))) continue;
    if (model.censored != nullptr && std::abs(array.z(g, 0) - model.censored[g]) < 1e-9) continue;
    double value = model.range(g, kCentre) + array.value(g, 0) / model.range(g, kPrecision);
    if (model.transform.has_offset(g)) {
      value =
          array.diagnostics(kAlignmentIntercept, 0) + array.diagnostics(kAlignmentScale, 0) * value;
    }
    found.push_back({g, array.weight(g, 0),
                     model.transform.undo(value, array.diagnostics(kOffset, 0), g),
                     std::binary_search(shared.begin(), shared.end(), g)});
  }
  return found;
}

}  // namespace sturdy
