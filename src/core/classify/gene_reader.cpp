#include "core/classify/gene_reader.h"

namespace sturdy {

GeneReader::GeneReader(const TrainingCells& cells, const Indices& genes)
    : cells_(cells), place_(cells.held->value.rows, -1), markers_(cells.markers, length(place_)) {
  for (Index r = 0; r < length(genes); ++r) place_[genes[r]] = r;
  genes_.reserve(genes.size());
  for (Index g = 0; g < length(place_); ++g) {
    if (place_[g] >= 0) genes_.emplace_back(place_[g], g);
  }
}

void GeneReader::read(Index sample, double* value, double* weight) const {
  const double* values = cells_.held->value.col(sample);
  for (const auto& [r, g] : genes_) value[r] = values[g];
  std::fill_n(weight, genes_.size(), 1.0);
  for (const MovedCell& cell : cells_.held->moved[sample]) {
    const Index r = place_[cell.gene];
    if (r < 0) continue;
    weight[r] = cell.weight;
    markers_.restore(cell.gene, cell.z, value[r], weight[r]);
  }
  const double own = cells_.weight_of(sample);
  for (Index r = 0; own < 1 && r < length(genes_); ++r) {
    value[r] *= own;
    weight[r] *= own;
  }
}

void GeneReader::read(const Indices& samples, Output value, Output weight) const {
  for (Index j = 0; j < length(samples); ++j) read(samples[j], value.col(j), weight.col(j));
}

}  // namespace sturdy
