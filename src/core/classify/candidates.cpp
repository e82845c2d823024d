#include "core/classify/candidates.h"

#include <cmath>

#include "core/classify/decorrelator.h"
#include "core/classify/rule.h"
#include "core/numeric/order_statistics.h"

namespace sturdy {
namespace {

// The candidates on one training set. Their rules list genes best first.
class CandidateFit {
 public:
  CandidateFit(const TrainingSet& training, const Candidates& candidates, const Executor& executor)
      : order_(best_first(training.summary.relevance.data, training.summary.relevance.rows,
                          candidates.back().size)),
        genes_(genes_in_order(training.genes)),
        mean_(pick_rows(training.summary.mean, order_)),
        effect_(pick_rows(training.summary.effect, order_)),
        centre_(pick_rows(training.summary.centre, order_)),
        scale_(pick_rows(training.summary.scale, order_)),
        relevance_(pick_rows(training.summary.relevance, order_)),
        taper_(0.9 * std::min(training.shrinkage, 1.0)),
        decorrelator_(new_decorrelator(training, candidates, executor)),
        slope_(length(order_), training.classes.count),
        level_(length(order_), training.classes.count) {}

  // Among the rows of the summary, and among those of the cells.
  const Indices& order() const { return order_; }
  const Indices& genes() const { return genes_; }

  // Valid until the next call.
  LinearRule rule(const Candidate& candidate) {
    const Output slope = slope_.band(0, candidate.size);
    const Output level = level_.band(0, candidate.size);
    // Effects taper off towards the end of the set, so that little hangs on where it is cut.
    // The last genes still serve to estimate what the first ones share.
    const double last = taper_ * taper_ * relevance_(candidate.size - 1, 0);
    for (Index r = 0; r < slope.rows; ++r) {
      const double kept = last > 0 ? 1 - std::sqrt(last / relevance_(r, 0)) : 1;
      for (Index k = 0; k < slope.cols; ++k) {
        slope(r, k) =
            candidate.dense ? (mean_(r, k) - centre_(r, 0)) / scale_(r, 0) : kept * effect_(r, k);
      }
    }
    if (candidate.amount > 0) decorrelator_.apply((1 - candidate.amount) / candidate.amount, slope);
    for (Index k = 0; k < slope.cols; ++k) {
      for (Index r = 0; r < slope.rows; ++r) {
        slope(r, k) /= scale_(r, 0);
        level(r, k) = slope(r, k) * (centre_(r, 0) + scale_(r, 0) * effect_(r, k) / 2);
      }
    }
    return {slope, level};
  }

 private:
  Indices genes_in_order(const Indices& genes) const {
    Indices out;
    for (const Index r : order_) out.push_back(genes[r]);
    return out;
  }

  Decorrelator new_decorrelator(const TrainingSet& training, const Candidates& candidates,
                                const Executor& executor) const {
    Indices sizes;
    for (const Candidate& candidate : candidates) {
      if (candidate.amount > 0) sizes.push_back(candidate.size);
    }
    const Index genes = sizes.empty() ? 0 : sizes.back();
    const Indices samples = training.classes.labelled();
    const double df = std::max(real(length(samples) - training.classes.count), 1.0);
    Doubles factor(genes);
    for (Index r = 0; r < genes; ++r) factor[r] = 1 / (scale_(r, 0) * std::sqrt(df));
    const GeneReader reader(training.cells, {genes_.begin(), genes_.begin() + genes});
    const Matrix weights(genes, executor.threads());
    const auto read = [&](Index first, Output out) {
      executor.run(out.cols, real(out.rows * out.cols), [&](Index j, Index worker) {
        double* value = out.col(j);
        double* weight = weights.col(worker);
        reader.read(samples[first + j], value, weight);
        const double* mean = mean_.col(training.classes.label[samples[first + j]]);
        for (Index r = 0; r < genes; ++r) value[r] = (value[r] - weight[r] * mean[r]) * factor[r];
      });
    };
    return {read, length(samples), sizes, executor};
  }

  Indices order_;
  Indices genes_;
  Matrix mean_;
  Matrix effect_;
  Matrix centre_;
  Matrix scale_;
  Matrix relevance_;
  double taper_;
  Decorrelator decorrelator_;
  Matrix slope_;
  Matrix level_;
};

}  // namespace

void score_candidates(const TrainingSet& training, const Candidates& candidates,
                      const Indices& samples, Output scores) {
  const Index classes = training.classes.count;
  CandidateFit fit(training, candidates, serial());
  // The rules of each size stand side by side, so that the cells are read once, a few at a time.
  std::vector<std::pair<Matrix, Matrix>> stacks;
  for (auto first = candidates.begin(); first != candidates.end();) {
    const auto last = std::find_if(first, candidates.end(),
                                   [&](const Candidate& next) { return next.size != first->size; });
    const Index width = (last - first) * classes;
    const auto& [slope, level] =
        stacks.emplace_back(Matrix(first->size, width), Matrix(first->size, width));
    for (Index column = 0; first != last; ++first, column += classes) {
      const LinearRule rule = fit.rule(*first);
      slope.columns(column, classes).assign(rule.slope);
      level.columns(column, classes).assign(rule.level);
    }
  }
  constexpr Index kArraysAtOnce = 32;
  const GeneReader reader(training.cells, fit.genes());
  const Matrix value(length(fit.order()), std::min(kArraysAtOnce, length(samples)));
  const Matrix weight(value.rows, value.cols);
  scores.fill(0);
  for (Index first = 0; first < length(samples); first += kArraysAtOnce) {
    const Index count = std::min(kArraysAtOnce, length(samples) - first);
    reader.read({samples.begin() + first, samples.begin() + first + count}, value, weight);
    Index column = 0;
    for (const auto& [slope, level] : stacks) {
      add_scores(LinearRule{slope, level},
                 {value.band(0, slope.rows).columns(0, count),
                  weight.band(0, slope.rows).columns(0, count)},
                 scores.band(first, count).columns(column, slope.cols));
      column += slope.cols;
    }
  }
}

void averaged_rule(const TrainingSet& training, const Candidates& candidates,
                   const double* coefficients, const Executor& executor, Output slope, Output level,
                   double* signal) {
  CandidateFit fit(training, candidates, executor);
  slope.fill(0);
  level.fill(0);
  std::fill_n(signal, slope.rows, 0.0);
  for (Index c = 0; c < length(candidates); ++c) {
    const LinearRule rule = fit.rule(candidates[c]);
    for (Index k = 0; k < slope.cols; ++k) {
      for (Index r = 0; r < rule.slope.rows; ++r) {
        slope(fit.order()[r], k) += coefficients[c] * rule.slope(r, k);
        level(fit.order()[r], k) += coefficients[c] * rule.level(r, k);
      }
    }
  }
  const GeneSummary& summary = training.summary;
  for (const Index g : fit.order()) {
    for (Index k = 0; k < slope.cols; ++k) {
      signal[g] += std::abs(slope(g, k) * summary.scale(g, 0) * summary.effect(g, k)) / 2;
    }
  }
}

}  // namespace sturdy
