#include "bind.h"
#include "core/beta/published.h"

using namespace sturdy;

namespace {

Gaussians as_gaussians(SEXP model, Index genes) {
  return {as_input(field(model, "mean"), genes), as_input(field(model, "variance"), genes, 1).data};
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_robust_fit(SEXP view, SEXP transform, SEXP offsets, SEXP y, double beta,
                          bool converge, SEXP runner) {
  const CellView cells = as_view(view);
  const Classes classes = as_classes(y, cells.samples());
  const Result centre(cells.genes(), classes.count);
  const Result scale(cells.genes(), classes.count);
  const Result pooled(cells.genes(), 1);
  const Result floor(cells.genes(), 1);
  const Result present(cells.genes(), 1);
  const Result far(cells.genes(), 1);
  fit_robustly(cells, as_transform(transform, cells.genes()), as_column(offsets, cells.samples()),
               classes, {beta, converge}, Runner(runner),
               {centre, scale, pooled, floor, present, far});
  return named_list({{"centre", centre},
                     {"scale", scale},
                     {"pooled", pooled},
                     {"floor", floor},
                     {"present", present},
                     {"far", far}});
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_published_fit(SEXP cells, SEXP y, double beta, SEXP runner) {
  const Input x = as_input(cells);
  const Classes classes = as_classes(y, x.cols);
  const Result mean(x.rows, classes.count);
  Rcpp::NumericVector variance(x.rows);
  const Doubles effective =
      estimate_published(x, classes, beta, Runner(runner), mean, variance.begin());
  return named_list({{"mean", mean}, {"variance", variance}, {"effective", effective}});
}

// [[Rcpp::export(rng = false)]]
SEXP cpp_published_distances(SEXP cells, SEXP model) {
  const Input x = as_input(cells);
  const Gaussians gaussians = as_gaussians(model, x.rows);
  const Result out(x.cols, gaussians.mean.cols);
  published_distances(x, gaussians, out);
  return out;
}

// Log densities, with the samples marked in `repair` repaired first. With `by_gene` there is a
// column for each gene within each class; otherwise their sum.
// [[Rcpp::export(rng = false)]]
SEXP cpp_published_scores(SEXP cells, SEXP model, SEXP repair, bool by_gene, SEXP runner) {
  const Input x = as_input(cells);
  const Gaussians gaussians = as_gaussians(model, x.rows);
  const double* outlying = as_input(repair, x.cols, 1).data;
  const Index classes = gaussians.mean.cols;
  const Result out(x.cols, by_gene ? x.rows * classes : classes);
  out.fill(0);
  Runner(runner).run(x.cols, real(x.rows * x.cols), [&](Index i, Index) {
    Doubles sample(x.col(i), x.col(i) + x.rows);
    if (outlying[i] != 0) repair_published(sample.data(), gaussians);
    const Matrix terms(x.rows, classes);
    published_terms(sample.data(), gaussians, terms);
    for (Index k = 0; k < classes; ++k) {
      for (Index g = 0; g < x.rows; ++g) out(i, by_gene ? k * x.rows + g : k) += terms(g, k);
    }
  });
  return out;
}
