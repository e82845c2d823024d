#pragma once

#include "core/classify/gene_reader.h"

// Everything that is learnt from labels starts here, from sums that leave out one fold. So a
// sample that is held out cannot touch its own score.
namespace sturdy {

struct FoldProblem {
  // A row per gene: the ClassSums of each fold in turn.
  Output sums;
  Input range;
  Classes classes;
  Classes folds;
  // Mean differences are shrunk by this many standard errors.
  double shrinkage;
  // How many genes the markers were sought among; 0 for no markers.
  Index searched;
};

struct RankedGenes {
  // Best first, by `relevance`.
  Indices genes;
  Doubles relevance;
  Markers markers;
  // The columns of a GeneSummary for these genes.
  Matrix summary;
};

// The best genes of the training set that leaves out `fold`, or with -1 none.
RankedGenes rank_genes(const FoldProblem& problem, const TrainingCells& cells, Index fold,
                       Index count);

// From the sums alone, for choosing which cells to hold: each gene's relevance, and by how much
// its evidence as a marker exceeds chance.
void screen_genes(const FoldProblem& problem, Index fold, double* relevance, double* evidence);

}  // namespace sturdy
