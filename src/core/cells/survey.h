#pragma once

#include "core/numeric/transform.h"

// What the raw cells show before any stage is fitted.
namespace sturdy {

// For telling raw intensities and counts from other data, a row per gene.
enum SurveyColumn {
  kSeen,
  kLarge,
  kNegative,
  kFractional,
  kPositive,
  kLeastPositive,
  kMost,
  kMean,
  kNegativeSum,
  // Sums of the squares and cubes of the cells' distances from their mean.
  kSquares,
  kCubes,
  kSurveyColumns
};

// `large` is the bound for kLarge.
void survey_genes(const CellView& view, double large, const Executor& executor, Output out);

// A number for each sample, which puts samples in an order of their own. It is a smooth function
// of the cells, and does not depend on the order or the units of the genes.
Doubles content_keys(const CellView& view, const Executor& executor);

}  // namespace sturdy
