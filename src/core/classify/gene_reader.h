#pragma once

#include "core/classify/summaries.h"

namespace sturdy {

// Reads chosen genes with their markers restored, so that no fold needs its own copy of the cells.
class GeneReader {
 public:
  GeneReader(const TrainingCells& cells, const Indices& genes);

  void read(Index sample, double* value, double* weight) const;
  void read(const Indices& samples, Output value, Output weight) const;

 private:
  const TrainingCells& cells_;
  // Each held gene's place among the chosen ones, or -1.
  Indices place_;
  // The chosen genes in the order of memory, which is faster, each after its place.
  std::vector<std::pair<int, int>> genes_;
  GeneMarkers markers_;
};

}  // namespace sturdy
