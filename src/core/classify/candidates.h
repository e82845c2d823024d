#pragma once

#include "core/classify/gene_reader.h"

// Linear rules on nested sets of the best genes, crossed with amounts of decorrelation.
namespace sturdy {

struct Candidate {
  Index size;
  // The covariance in use is (1 - amount) I + amount S, for the within-class covariance S.
  double amount;
  // Whether every gene of the set keeps its whole effect, for a signal that is spread thinly.
  bool dense;
};

// In order of size.
using Candidates = std::vector<Candidate>;

// Samples without a label are not trained on.
struct TrainingSet {
  TrainingCells cells;
  Classes classes;
  // The best genes, and a row of the summary for each.
  Indices genes;
  GeneSummary summary;
  double shrinkage;
};

// Fits the candidates and scores `samples`: `scores` has a row for each, and a column for each
// class within each candidate.
void score_candidates(const TrainingSet& training, const Candidates& candidates,
                      const Indices& samples, Output scores);

// The sum of the candidates' rules times `coefficients`, and the part that each gene plays in it.
// The results have a row for each of the best genes.
void averaged_rule(const TrainingSet& training, const Candidates& candidates,
                   const double* coefficients, const Executor& executor, Output slope, Output level,
                   double* signal);

}  // namespace sturdy
