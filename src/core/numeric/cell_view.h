#pragma once

#include <vector>

#include "core/numeric/matrix.h"

namespace sturdy {

// One stored column of a matrix or data frame. With neither pointer, all its cells are missing.
struct Line {
  const double* doubles = nullptr;
  const int* integers = nullptr;
};

// Chosen samples and genes of the user's data, in either orientation, without a copy.
struct CellView {
  std::vector<Line> lines;
  // The positions to take along each line; a negative one is a missing cell.
  Indices positions;
  bool lines_are_genes = true;

  Index genes() const { return lines_are_genes ? length(lines) : length(positions); }
  Index samples() const { return lines_are_genes ? length(positions) : length(lines); }
  double cells() const { return real(genes()) * real(samples()); }
  // Whether the data have the gene at all.
  bool has(Index gene) const {
    return lines_are_genes ? lines[gene].doubles != nullptr || lines[gene].integers != nullptr
                           : positions[gene] >= 0;
  }

  // Fills `out`, genes by samples, starting at the given gene and sample.
  void read(Index first_gene, Index first_sample, Output out) const;
};

// A view of a genes by samples matrix.
CellView view_of(Input x);

}  // namespace sturdy
