#pragma once

#include <array>
#include <functional>
#include <optional>

#include "core/cells/markers.h"
#include "core/cells/offsets.h"
#include "core/cells/range.h"
#include "core/cells/signature.h"
#include "core/preprocess/sample_alignment.h"

namespace sturdy {

// Shares of cells that are mildly low and mildly high.
using MildRates = std::array<double, 2>;

// Predicts each cell from the array's other predictors. Without loadings nothing is imputed.
struct Imputer {
  // In order. A few thousand genes show what all share.
  Indices predictors;
  // Genes by rank, scaled so that an array's ridge fit is loadings t(loadings) array, where the
  // last two are cut to the predictors.
  Input loadings;
  // How much of that fit comes from the cell itself.
  const double* leverage = nullptr;
  // The range of the residuals.
  Input range;
  MildRates mild_rates{};
};

struct CellModel {
  Transform transform;
  // Empty when arrays are not aligned.
  Input reference;
  Input range;
  Imputer imputer;
  // Each gene's weight in an array's misfit.
  const double* misfit_weight = nullptr;
  // Each gene's share of a model's signal, or null.
  const double* signal = nullptr;
  Markers markers;
  // What a missing cell stands for in each gene, in standard units, or NaN. May be null.
  const double* censored = nullptr;
  // Neither changes a cell. They only tell what kind of array it is.
  std::vector<Signature> classes;
  std::vector<Subgroup> subgroups;
  // Without it, new samples are taken on the scale that they have.
  std::optional<AlignmentReference> alignment;
};

// What cleaning found in each array.
enum Diagnostic {
  kOffset,
  kPresent,
  // The share of its raw cells that are missing, and the others' negative share and sum.
  kMissingShare,
  kNegativeShare,
  kTotal,
  // Cells that were moved, and those among them that are far from every class; but not a
  // subgroup's.
  kOutlying,
  kFar,
  // Mean squared residual of the cells that lie near some class.
  kMisfit,
  // The members of ProfileFit, which are NaN for a model with neither logs nor offsets.
  // kVarianceRatio is 0 for any sample that holds one value.
  kVarianceRatio,
  kProfileCorrelation,
  kLogZScoreSd,
  // The members of Alignment.
  kIsTransformSwitched,
  kAlignmentIntercept,
  kAlignmentScale,
  kBlendWeight,
  // What the robust offset left of the weighted mean of the reference genes.
  kLeftOver,
  // The share of the signal in cells that have weight.
  kSignalLeft,
  // How much it lacks of the nearest class's signature.
  kShortfall,
  // A bit for each subgroup that it belongs to.
  kSubgroups,
  kDiagnostics
};

// Arrays being cleaned, genes by arrays, in standard units.
struct Arrays {
  // NaN where a cell is missing.
  Output z;
  // After judging: the cell, or what is imputed for it, and how much of the original was kept.
  // After finish_cells(): the cell times its weight, and that weight.
  Output value;
  Output weight;
  Output diagnostics;

  Arrays part(Index first, Index count) const {
    return {z.columns(first, count), value.columns(first, count), weight.columns(first, count),
            diagnostics.columns(first, count)};
  }
};

// Transforms the raw values of one sample, in `z`, by its kOffset and, if it `is_new`, aligns them.
// The data have `feature_count` of the features. Overwrites `value`.
ProfileFit normalise_sample(const CellModel& model, Index feature_count, bool is_new,
                            const Arrays& sample);

// Aligns and standardises the raw cells in `z`, which are those of `view` from array `first` on,
// and judges each against the classes. Offsets are estimated unless given.
void start_arrays(const CellView& view, Index first, const double* offsets,
                  const OffsetFinder& offset_of, const CellModel& model, const Arrays& block);

// From the arrays' `coefficients` on the loadings, puts each cell's prediction in `value` and its
// residual in `weight`. `own_leverage`, which may be null, takes out the part that an array of the
// basis plays in its own fit.
void predict_cells(const Imputer& imputer, Input coefficients, const double* own_leverage,
                   const Arrays& block);

MildRates mild_rates(Input residual_range, const double* residuals);

// Follows predict_cells(): judges each cell of one array again, by its residual, and imputes it.
void judge_residuals(const CellModel& model, MildRates rates, const Arrays& array);

// Follows the judging: gives back the far cells that are evidence, and counts the others.
void review_cells(const CellModel& model, const Arrays& block);

// Gives reviewed cells the form that rules use.
void finish_cells(const CellModel& model, const Arrays& block);

// Cleans all arrays, a few at a time, and hands each block to `body`, reviewed but not finished.
using ArraysBody = std::function<void(const Arrays& block, Index first)>;
void for_each_arrays(const CellView& view, const double* offsets, const CellModel& model,
                     const Executor& executor, Output diagnostics, const ArraysBody& body);

struct Replacement {
  Index gene;
  double weight;
  double value;
  // Whether the array's subgroup shares it.
  bool shared;
};

// For one reviewed array: its outlying cells, and their repairs on the data's own scale.
std::vector<Replacement> replacements(const CellModel& model, const Arrays& array);

}  // namespace sturdy
