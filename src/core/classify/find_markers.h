#pragma once

#include "core/classify/gene_reader.h"

namespace sturdy {

// The sides of genes on which a class has more outlying cells than any of `genes` genes would
// show by chance. Chance is the rate over all genes, or the gene's own rate in the other classes
// if that is higher.
Markers find_markers(const TrainingCells& cells, Input range, const ClassSums& sums,
                     const Classes& classes, Index genes);

// Raises each gene's `evidence` to the log likelihood ratio by which it passes that test.
void raise_marker_evidence(const ClassSums& sums, const Classes& classes, Index genes,
                           double* evidence);

}  // namespace sturdy
