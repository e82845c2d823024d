#pragma once

#include <cmath>

#include "core/numeric/classes.h"
#include "core/numeric/executor.h"
#include "core/numeric/stored_cells.h"

// Two light passes over a large study, whose cost follows its non-zero cells.
namespace sturdy {

enum GeneSum { kSum, kSquares, kNonZero, kMissingCells, kGeneSums };
// The key is a sum weighted by each gene's salt.
enum SampleSum { kSampleTotal, kKey, kNegative, kFractional, kSampleSums };

// The lines of memory are summed in this many bands, whatever the number of threads.
constexpr Index kLineBands = 4;

inline Classes line_bands(Index lines) {
  Classes bands{Indices(lines), kLineBands};
  for (Index line = 0; line < lines; ++line) bands.label[line] = line * kLineBands / lines;
  return bands;
}

// Calls `visit(part, gene, sample, value)` for each stored cell, with each part's lines in turn.
template <typename View, typename Visit>
void for_each_part(const View& view, const Classes& parts, const Executor& executor, Visit visit) {
  const std::vector<Indices> members = parts.members();
  executor.run(parts.count, kInfinity, [&](Index part, Index) {
    for (const Index line : members[part]) {
      if (view.lines_are_genes) {
        for_each_stored(view, line, [=](Index sample, double x) { visit(part, line, sample, x); });
      } else {
        for_each_stored(view, line, [=](Index gene, double x) { visit(part, gene, line, x); });
      }
    }
  });
}

// For each band, GeneSums by genes and SampleSums by samples.
template <typename View>
void add_margins(const View& view, const double* salt, const Executor& executor, Output genes,
                 Output samples) {
  const Index gene_count = genes.cols / kLineBands;
  const Index sample_count = samples.cols / kLineBands;
  const auto add = [=](Index band, Index gene, Index sample, double x) {
    double* own = genes.data + (band * gene_count + gene) * kGeneSums;
    if (!(std::abs(x) < 1e15)) {
      own[kMissingCells] += 1;
      return;
    }
    own[kSum] += x;
    own[kSquares] += x * x;
    own[kNonZero] += x != 0 ? 1 : 0;
    double* totals = samples.data + (band * sample_count + sample) * kSampleSums;
    totals[kSampleTotal] += x;
    totals[kKey] += x * salt[gene];
    totals[kNegative] += x < 0 ? 1 : 0;
    totals[kFractional] += x != real(static_cast<Index>(x)) ? 1 : 0;
  };
  for_each_part(view, line_bands(length(view.lines)), executor, add);
}

enum GeneBound { kLowBound, kHighBound, kFill, kGeneBounds };

// A cell counts as x * scale - offset, within its gene's bounds, and perhaps by its square root.
struct RoughScale {
  const double* scale;
  const double* offset;
  Input bounds;
  bool root;
};

// Adds the sum and the sum of squares of each gene in each `group` of samples, 2 * genes by groups.
// Zeros may be left out only where they would count as 0.
template <typename View>
void add_group_sums(const View& view, const RoughScale& rough, const Classes& group,
                    const Executor& executor, Output out) {
  const Index* groups = group.label.data();
  const Classes parts = view.lines_are_genes ? line_bands(length(view.lines)) : group;
  for_each_part(view, parts, executor, [=](Index, Index gene, Index sample, double x) {
    const double* bound = rough.bounds.col(gene);
    double value =
        std::abs(x) < 1e15 ? x * rough.scale[sample] - rough.offset[sample] : bound[kFill];
    value = std::min(std::max(value, bound[kLowBound]), bound[kHighBound]);
    if (rough.root) value = std::sqrt(value);
    double* own = &out(2 * gene, groups[sample]);
    own[0] += value;
    own[1] += value * value;
  });
}

}  // namespace sturdy
