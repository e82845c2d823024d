#include "core/classify/summaries.h"

#include <cmath>

#include "core/cells/range.h"

#define STURDY_LANE_CODE "core/classify/summaries_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {

void add_array_sums(const Cells& array, double own, Index k, const ClassSums& sums) {
  STURDY_KERNEL(add_array)(array, own, k, sums);
}

void add_class_sums(const TrainingCells& cells, const Classes& classes, const Classes& folds,
                    const Executor& executor, Output out) {
  constexpr Index kBand = 1024;
  const Input values = cells.held->value;
  const Index width = out.cols / folds.count;
  executor.run(blocks_of(out.rows, kBand), real(out.rows * values.cols), [&](Index band, Index) {
    const Index first = band * kBand;
    const Index genes = std::min(kBand, out.rows - first);
    const Matrix weight(genes, 1);
    for (const Index i : classes.labelled()) {
      const ClassSums sums(out.band(first, genes).columns(folds.label[i] * width, width),
                           classes.count);
      const Index k = classes.label[i];
      const double own = cells.weight_of(i);
      const std::vector<MovedCell>& moved = cells.held->moved[i];
      weight.fill(1);
      auto cell = std::partition_point(moved.begin(), moved.end(),
                                       [&](const MovedCell& next) { return next.gene < first; });
      for (; cell != moved.end() && cell->gene < first + genes; ++cell) {
        const Index g = cell->gene - first;
        weight(g, 0) = cell->weight;
        // A cell counts in full once it was moved by 1.5 SDs.
        const double by = (cell->z - values(cell->gene, i)) / 1.5;
        if (std::isnan(by)) continue;
        (by < 0 ? sums.low : sums.high)(g, k) += own * std::min(std::abs(by), 1.0);
      }
      add_array_sums({values.band(first, genes).columns(i, 1), weight}, own, k, sums);
    }
  });
}

void add_column(const double* from, Index count, double* to) {
  STURDY_KERNEL(add_all)(from, count, to);
}

Matrix summarise_genes(const ClassSums& sums, Input range, double shrinkage) {
  const Index classes = sums.weight.cols;
  Matrix table(range.rows, GeneSummary::width(classes, sums.value.cols / classes));
  const GeneSummary out(table, classes);
  for (Index statistic = 0; statistic < out.chi_square.cols; ++statistic) {
    STURDY_KERNEL(summarise)(sums, range, shrinkage, statistic, out);
  }
  for (Index a = 0; a < classes; ++a) {
    for (Index b = 0; b < a; ++b) {
      STURDY_KERNEL(raise_relevance)
      (out.effect.col(a), out.effect.col(b), range.rows, out.relevance.data);
    }
  }
  return table;
}

}  // namespace sturdy
