#include "bind.h"
#include "core/classify/calibration.h"
#include "core/classify/candidates.h"
#include "core/classify/training_set.h"

using namespace sturdy;

namespace {

TrainingCells as_training_cells(SEXP cells, SEXP markers) {
  const HeldCells& held = as_held_cells(field(cells, "held"));
  return {&held, as_markers(markers, held.value.rows),
          as_column(field(cells, "sample_weight"), held.value.cols)};
}

TrainingSet as_training_set(SEXP set) {
  TrainingCells cells = as_training_cells(field(set, "cells"), field(set, "markers"));
  const Classes classes = as_classes(field(set, "y"), cells.held->value.cols);
  const Indices genes = as_indices(field(set, "genes"), cells.held->value.rows);
  return {std::move(cells),
          classes,
          genes,
          {as_output(field(set, "summary"), length(genes), kAny), classes.count},
          Rcpp::as<double>(field(set, "shrinkage"))};
}

FoldProblem as_fold_problem(Output table, SEXP range, SEXP y, SEXP folds, SEXP options) {
  return {table,
          as_input(range, table.rows, kRangeColumns),
          as_classes(y, Rf_xlength(y)),
          as_classes(folds, Rf_xlength(y)),
          Rcpp::as<double>(field(options, "shrinkage")),
          Rcpp::as<int>(field(options, "searched"))};
}

Index sum_columns(SEXP y, SEXP folds, bool shape) {
  return Rf_nlevels(folds) * ClassSums::width(Rf_nlevels(y), shape ? kStatistics : 1);
}

Rcpp::List wrap_markers(const Markers& markers) {
  Indices genes;
  for (const Marker& marker : markers) genes.push_back(marker.gene);
  const auto column = [&](double Marker::*member) {
    Doubles values;
    for (const Marker& marker : markers) values.push_back(marker.*member);
    return values;
  };
  return named_list({{"gene", wrap_indices(genes)},
                     {"side", column(&Marker::side)},
                     {"limit", column(&Marker::limit)},
                     {"fade", column(&Marker::fade)},
                     {"share", column(&Marker::share)}});
}

Candidates as_candidates(SEXP candidates, Index genes) {
  const Indices last_gene = as_indices(field(candidates, "size"), genes);
  const double* amounts = as_column(field(candidates, "decorrelate"), length(last_gene));
  const Rcpp::LogicalVector dense = field(candidates, "dense");
  Candidates out;
  for (Index c = 0; c < length(last_gene); ++c) {
    out.push_back({last_gene[c] + 1, amounts[c], dense[c] == TRUE});
  }
  return out;
}

}  // namespace

// Adds to `sums` in place, since a copy for each block of arrays would outweigh the block.
// `sums` is NULL at first, and then what the last call returned.
// [[Rcpp::export(rng = false)]]
SEXP cpp_sum_folds(SEXP cells, SEXP y, SEXP folds, bool shape, SEXP sums, SEXP runner) {
  const TrainingCells from = as_training_cells(cells, R_NilValue);
  const Classes classes = as_classes(y, from.held->value.cols);
  const Classes fold = as_classes(folds, from.held->value.cols);
  const auto rows = static_cast<int>(from.held->value.rows);
  const auto cols = static_cast<int>(sum_columns(y, folds, shape));
  const Rcpp::NumericMatrix total =
      Rf_isNull(sums) ? Rcpp::NumericMatrix(rows, cols) : Rcpp::NumericMatrix(sums);
  add_class_sums(from, classes, fold, Runner(runner), as_output(total, rows, cols));
  return total;
}

// A column for the training set of each fold, and a last one for all samples.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_screen_genes(SEXP sums, SEXP range, SEXP y, SEXP folds, SEXP options, SEXP runner) {
  const FoldProblem problem =
      as_fold_problem(as_output(sums, kAny, kAny), range, y, folds, options);
  const Index count = problem.folds.count > 1 ? problem.folds.count + 1 : 1;
  const Result relevance(problem.sums.rows, count);
  const Result evidence(problem.sums.rows, count);
  Runner(runner).run(count, real(problem.sums.rows * problem.sums.cols), [&](Index f, Index) {
    screen_genes(problem, f + 1 < count ? f : -1, relevance.col(f), evidence.col(f));
  });
  return named_list({{"relevance", relevance}, {"evidence", evidence}});
}

// The ranked genes of each fold's training set. A lone fold is all trained on.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_rank_genes(SEXP cells, SEXP y, SEXP folds, bool shape, SEXP options, int count,
                          SEXP runner) {
  const TrainingCells from = as_training_cells(cells, R_NilValue);
  const Matrix sums(from.held->value.rows, sum_columns(y, folds, shape), 0);
  const FoldProblem problem = as_fold_problem(sums, field(cells, "range"), y, folds, options);
  add_class_sums(from, as_classes(y, from.held->value.cols), problem.folds, Runner(runner), sums);
  std::vector<RankedGenes> ranked(problem.folds.count);
  Runner(runner).run(length(ranked), real(problem.sums.rows * problem.sums.cols),
                     [&](Index f, Index) {
                       ranked[f] = rank_genes(problem, from, length(ranked) > 1 ? f : -1, count);
                     });
  Rcpp::List out(ranked.size());
  for (Index f = 0; f < length(ranked); ++f) {
    const Result summary(count, ranked[f].summary.cols);
    summary.assign(ranked[f].summary);
    out[f] = named_list({{"genes", wrap_indices(ranked[f].genes)},
                         {"relevance", ranked[f].relevance},
                         {"markers", wrap_markers(ranked[f].markers)},
                         {"summary", summary}});
  }
  return out;
}

// The cells of some genes and samples, with those of `markers` restored.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_pick_cells(SEXP cells, SEXP markers, SEXP genes, SEXP samples) {
  const TrainingCells from = as_training_cells(cells, markers);
  const GeneReader reader(from, as_indices(genes, from.held->value.rows));
  const Indices columns = as_indices(samples, from.held->value.cols);
  const Result value(Rf_xlength(genes), length(columns));
  const Result weight(value.rows, value.cols);
  reader.read(columns, value, weight);
  return named_list({{"value", value}, {"weight", weight}});
}

// For each training set, the candidates' scores of its `held_out` samples.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_linear_scores(const Rcpp::List& trainings, SEXP candidates, SEXP runner) {
  std::vector<TrainingSet> sets;
  std::vector<Indices> held_out;
  std::vector<Result> scores;
  for (SEXP training : trainings) sets.push_back(as_training_set(training));
  const Input z = sets.at(0).cells.held->value;
  const Candidates rules = as_candidates(candidates, length(sets[0].genes));
  for (SEXP training : trainings) {
    held_out.push_back(as_indices(field(training, "held_out"), z.cols));
    scores.emplace_back(length(held_out.back()), sets[0].classes.count * length(rules));
  }
  Runner(runner).run(length(sets), real(z.rows * z.cols * length(sets)), [&](Index s, Index) {
    score_candidates(sets[s], rules, held_out[s], scores[s]);
  });
  Rcpp::List out(sets.size());
  for (Index s = 0; s < length(sets); ++s) out[s] = static_cast<SEXP>(scores[s]);
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_averaged_rule(SEXP training, SEXP candidates, SEXP runner) {
  const TrainingSet set = as_training_set(training);
  const Index genes = length(set.genes);
  const Candidates rules = as_candidates(candidates, genes);
  const Result slope(genes, set.classes.count);
  const Result level(genes, set.classes.count);
  Rcpp::NumericVector signal(genes);
  averaged_rule(set, rules, as_column(field(candidates, "coefficient"), length(rules)),
                Runner(runner), slope, level, signal.begin());
  return named_list({{"slope", slope}, {"level", level}, {"signal", signal}});
}

// The scores of the first `sizes` tables, which belong to the rows of `cells` in their order.
// [[Rcpp::export(rng = false)]]
SEXP cpp_nested_scores(SEXP cells, SEXP tables, SEXP sizes, int classes) {
  const Cells clean = as_cells(cells);
  const DensityTables densities = as_tables(tables, clean.value.rows, classes);
  const Indices last_gene = as_indices(sizes, clean.value.rows);
  const Result scores(clean.value.cols, classes * length(last_gene));
  const Matrix total(scores.rows, classes, 0);
  for (Index c = 0, g = 0; c < length(last_gene); ++c) {
    for (; g <= last_gene[c]; ++g) {
      densities.add_scores(g, clean.value.band(g, 1), clean.weight.band(g, 1), total);
    }
    scores.columns(c * classes, classes).assign(total);
  }
  return scores;
}

// A slope and a loss for each candidate's block of columns, and the same without each sample.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_calibrate(SEXP scores, SEXP y, SEXP log_prior, SEXP noise, double smoothing,
                         double usual_slope, double slope_precision, SEXP runner) {
  const Input all = as_input(scores);
  const Classes classes = as_classes(y, all.rows);
  const Doubles prior = as_doubles(log_prior);
  Doubles slope(all.cols / classes.count);
  const double* random = as_input(noise, length(slope), 1).data;
  Doubles loss(slope.size());
  const Result own_slope(all.rows, length(slope));
  const Result own_loss(all.rows, length(slope));
  Runner(runner).run(length(slope), 20 * real(all.rows * all.cols), [&](Index c, Index) {
    const Calibration best = calibrate(all.columns(c * classes.count, classes.count), classes,
                                       {prior, random[c], smoothing, usual_slope, slope_precision},
                                       own_slope.col(c), own_loss.col(c));
    slope[c] = best.slope;
    loss[c] = best.loss;
  });
  return named_list(
      {{"slope", slope}, {"loss", loss}, {"own_slope", own_slope}, {"own_loss", own_loss}});
}
