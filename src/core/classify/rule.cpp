#include "core/classify/rule.h"

#include <cmath>

#include "core/cells/range.h"
#include "core/numeric/products.h"

namespace sturdy {
namespace {

Cells gene_of(const Cells& cells, Index g) {
  return {cells.value.band(g, 1), cells.weight.band(g, 1)};
}

}  // namespace

void add_scores(const LinearRule& rule, const Cells& cells, Output out) {
  if (rule.slope.empty()) return;
  const Matrix levels(out.rows, out.cols, 0);
  add_inner_products(cells.value, rule.slope, out);
  add_inner_products(cells.weight, rule.level, levels);
  for (Index k = 0; k < out.cols; ++k) {
    for (Index i = 0; i < out.rows; ++i) out(i, k) -= levels(i, k);
  }
}

void add_scores(const Rule& rule, const Cells& cells, Output out) {
  add_scores(rule.linear, cells, out);
  for (Index t = 0; t < length(rule.table_genes); ++t) {
    const Cells gene = gene_of(cells, rule.table_genes[t]);
    rule.tables.add_scores(t, gene.value, gene.weight, out);
  }
}

void add_contributions(const Rule& rule, const Cells& cells, Index classes, Output out) {
  const auto terms_of = [&](Index g) {
    return Output{out.col(g), out.rows, classes, out.stride * cells.value.rows};
  };
  for (Index g = 0; g < rule.linear.slope.rows; ++g) {
    const LinearRule own{rule.linear.slope.band(g, 1), rule.linear.level.band(g, 1)};
    add_scores(own, gene_of(cells, g), terms_of(g));
  }
  for (Index t = 0; t < length(rule.table_genes); ++t) {
    const Cells gene = gene_of(cells, rule.table_genes[t]);
    rule.tables.add_scores(t, gene.value, gene.weight, terms_of(rule.table_genes[t]));
  }
}

void naive_rule(Input centre, const double* pooled, Input range, Output slope, Output level,
                double* signal) {
  for (Index g = 0; g < centre.rows; ++g) {
    const double precision = range(g, kPrecision);
    const double scale = std::max(pooled[g] * precision, 1e-6);
    const double per_variance = 1 / (scale * scale);
    signal[g] = 0;
    for (Index k = 0; k < centre.cols; ++k) {
      const double z = (centre(g, k) - range(g, kCentre)) * precision;
      // A constant gene, or a class that has none of its cells, gives no evidence.
      const bool known = std::isfinite(z);
      slope(g, k) = known ? z * per_variance : 0;
      level(g, k) = known ? z * z * per_variance / 2 : 0;
      signal[g] += level(g, k);
    }
  }
}

}  // namespace sturdy
