#include "core/classify/training_set.h"

#include <cmath>

#include "core/classify/find_markers.h"
#include "core/numeric/order_statistics.h"

namespace sturdy {
namespace {

Classes labels_outside(const FoldProblem& problem, Index fold) {
  Classes classes = problem.classes;
  for (Index i = 0; i < length(classes.label); ++i) {
    if (problem.folds.label[i] == fold) classes.label[i] = -1;
  }
  return classes;
}

Matrix sums_outside(const FoldProblem& problem, Index fold) {
  const Index width = problem.sums.cols / problem.folds.count;
  Matrix total(problem.sums.rows, width, 0);
  for (Index j = 0; j < problem.sums.cols; ++j) {
    if (j / width != fold) add_column(problem.sums.col(j), total.rows, total.col(j % width));
  }
  return total;
}

// Sums the markers' genes again, with their cells restored.
void restore_sums(const TrainingCells& cells, const Classes& classes, Output sums) {
  Indices genes;
  for (const Marker& marker : cells.markers) genes.push_back(marker.gene);
  std::sort(genes.begin(), genes.end());
  genes.erase(std::unique(genes.begin(), genes.end()), genes.end());
  if (genes.empty()) return;
  const GeneReader reader(cells, genes);
  const Matrix restored(length(genes), sums.cols, 0);
  const Matrix array(length(genes), 2);
  for (const Index i : classes.labelled()) {
    reader.read(i, array.col(0), array.col(1));
    add_array_sums({array.columns(0, 1), array.columns(1, 1)}, 1, classes.label[i],
                   {restored, classes.count});
  }
  for (Index j = 0; j < sums.cols; ++j) {
    for (Index r = 0; r < restored.rows; ++r) sums(genes[r], j) = restored(r, j);
  }
}

// With the statistics of shape, a gene also ranks high when its classes differ in spread or shape
// by more than chance would give. Its location counts as the chi-square of the same rank.
Doubles relevance_of(const GeneSummary& summary) {
  const Index genes = summary.mean.rows;
  Doubles relevance(summary.relevance.data, summary.relevance.data + genes);
  if (summary.chi_square.cols == 1) return relevance;
  Doubles location(summary.chi_square.data, summary.chi_square.data + genes);
  const Indices order = best_first(relevance.data(), genes, genes);
  std::sort(location.begin(), location.end(), std::greater<>());
  const double chance = 1.5 * std::log(real(genes)) + real(summary.mean.cols - 1);
  for (Index r = 0; r < genes; ++r) {
    double& best = relevance[order[r]] = location[r];
    for (Index j = 1; j < kStatistics; ++j) {
      best = std::max(best, summary.chi_square(order[r], j) - chance);
    }
  }
  return relevance;
}

}  // namespace

RankedGenes rank_genes(const FoldProblem& problem, const TrainingCells& cells, Index fold,
                       Index count) {
  const Classes classes = labels_outside(problem, fold);
  const Matrix total = sums_outside(problem, fold);
  const ClassSums sums(total, classes.count);
  TrainingCells marked = cells;
  if (problem.searched > 0) {
    marked.markers = find_markers(cells, problem.range, sums, classes, problem.searched);
    restore_sums(marked, classes, total);
  }
  const Matrix summary = summarise_genes(sums, problem.range, problem.shrinkage);
  const Doubles relevance = relevance_of({summary, classes.count});
  RankedGenes out{best_first(relevance.data(), total.rows, count),
                  {},
                  marked.markers,
                  Matrix(count, summary.cols)};
  for (const Index g : out.genes) out.relevance.push_back(relevance[g]);
  pick_rows(summary, out.genes, out.summary);
  return out;
}

void screen_genes(const FoldProblem& problem, Index fold, double* relevance, double* evidence) {
  const Matrix total = sums_outside(problem, fold);
  const ClassSums sums(total, problem.classes.count);
  const Matrix summary = summarise_genes(sums, problem.range, problem.shrinkage);
  const Doubles found = relevance_of({summary, problem.classes.count});
  std::copy(found.begin(), found.end(), relevance);
  std::fill_n(evidence, total.rows, 0.0);
  if (problem.searched > 0) {
    raise_marker_evidence(sums, labels_outside(problem, fold), problem.searched, evidence);
  }
}

}  // namespace sturdy
