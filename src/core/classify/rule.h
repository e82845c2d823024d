#pragma once

#include "core/beta/robust_fit.h"
#include "core/classify/summaries.h"
#include "core/kde/tables.h"

namespace sturdy {

// A cell adds value * slope - weight * level to each class, so one without weight adds 0.
// Both are genes by classes.
struct LinearRule {
  Input slope;
  Input level;
};

// Either part may be empty.
struct Rule {
  LinearRule linear;
  // Table t belongs to gene table_genes[t].
  DensityTables tables;
  Indices table_genes;
};

// Adds to `out`, arrays by classes.
void add_scores(const LinearRule& rule, const Cells& cells, Output out);
void add_scores(const Rule& rule, const Cells& cells, Output out);

// The same sum term by term: `out` has a column for each gene within each class.
void add_contributions(const Rule& rule, const Cells& cells, Index classes, Output out);

// Gaussian naive Bayes with pooled variances, straight from the robust fit.
void naive_rule(Input centre, const double* pooled, Input range, Output slope, Output level,
                double* signal);

}  // namespace sturdy
