#pragma once

#include "core/cells/held_cells.h"
#include "core/numeric/classes.h"
#include "core/numeric/executor.h"

namespace sturdy {

// Cleaned cells, genes by arrays, in standard units. `value` is the cell times its weight.
struct Cells {
  Input value;
  Input weight;
};

// Cells that were cleaned without their labels, and the markers that one training set found.
struct TrainingCells {
  const HeldCells* held;
  Markers markers;
  // How much each array counts in training; null for fully.
  const double* array_weight = nullptr;

  double weight_of(Index i) const { return array_weight != nullptr ? array_weight[i] : 1; }
};

// What is summed: the cell itself, or a bounded function that responds to spread or shape.
enum Statistic { kLocation, kSpread, kPeak, kSkew, kStatistics };

// Names the columns of a table with a row per gene. Each member has a column per class.
struct ClassSums {
  Output weight;
  // Counts of the cells that cleaning moved up from below, and down from above.
  Output low;
  Output high;
  // These have the classes' columns for the location alone, or for each statistic in turn.
  Output value;
  Output square;

  static Index width(Index classes, Index statistics) { return classes * (3 + 2 * statistics); }

  ClassSums(Output table, Index classes)
      : weight(table.columns(0, classes)),
        low(table.columns(classes, classes)),
        high(table.columns(2 * classes, classes)),
        value(table.columns(3 * classes, (table.cols - 3 * classes) / 2)),
        square(table.columns(3 * classes + value.cols, value.cols)) {}
};

// `out` has the ClassSums of each fold in turn. Markers play no part.
void add_class_sums(const TrainingCells& cells, const Classes& classes, const Classes& folds,
                    const Executor& executor, Output out);

// Adds one array of class `k`, which counts `own` times, to all but the counts of moved cells.
void add_array_sums(const Cells& array, double own, Index k, const ClassSums& sums);

void add_column(const double* from, Index count, double* to);

// Names the columns of a table with a row per gene.
struct GeneSummary {
  // A column per class: plain means, and their shrunken distances from the centre, in scales.
  Output mean;
  Output effect;
  Output centre;
  Output scale;
  // Ranks genes by the class pairs that need their location.
  Output relevance;
  // The one-way chi-square of each statistic.
  Output chi_square;

  static Index width(Index classes, Index statistics) { return 2 * classes + 3 + statistics; }

  GeneSummary(Output table, Index classes)
      : mean(table.columns(0, classes)),
        effect(table.columns(classes, classes)),
        centre(table.columns(2 * classes, 1)),
        scale(table.columns(2 * classes + 1, 1)),
        relevance(table.columns(2 * classes + 2, 1)),
        chi_square(table.columns(width(classes, 0), table.cols - width(classes, 0))) {}
};

// The table of a GeneSummary. Mean differences are shrunk by `shrinkage` standard errors.
Matrix summarise_genes(const ClassSums& sums, Input range, double shrinkage);

}  // namespace sturdy
