#include <cmath>

#include "bind.h"
#include "core/kde/density.h"

using namespace sturdy;

namespace {

Input as_points(SEXP x) {
  const Input points = as_input(x);
  if (points.empty() || points.cols > kMaxDimensions) Rcpp::stop("The points have a wrong shape.");
  return points;
}

Density as_density(SEXP density, Index dimensions) {
  const Input points = as_input(field(density, "points"), kAny, dimensions);
  return {points, as_input(field(density, "kernel_weights"), points.rows, 1).data,
          as_input(field(density, "bandwidth"), dimensions, 1).data};
}

Rcpp::List wrap_density(const DensityFit& fit) {
  const Result points(fit.points.rows, fit.points.cols);
  points.assign(fit.points);
  return named_list(
      {{"points", points}, {"kernel_weights", fit.weights}, {"bandwidth", fit.bandwidth}});
}

}  // namespace

// [[Rcpp::export(rng = false)]]
double cpp_ccv(SEXP x, SEXP bandwidth, SEXP options, SEXP runner) {
  const Input points = as_points(x);
  return CrossValidation(as_density_options(options).criterion, real(points.rows), points.cols)
      .exact(points, as_column(bandwidth, points.cols), Runner(runner));
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_density(SEXP x, SEXP bandwidth, SEXP options, SEXP runner) {
  const Input points = as_points(x);
  as_column(bandwidth, points.cols);
  const DensityFit fit =
      fit_density(points, as_doubles(bandwidth), as_density_options(options), Runner(runner));
  Rcpp::List out = wrap_density(fit);
  out["sample_weights"] = fit.sample_weights;
  out["point_factors"] = fit.factors;
  out["trace"] = fit.trace;
  return out;
}

// One density for each class within each block of `width` genes, from the complete samples.
// `bandwidth` is NULL, or classes by genes.
// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_class_densities(SEXP cells, SEXP y, int width, SEXP bandwidth, SEXP options,
                                   SEXP runner) {
  const Input x = as_input(cells);
  const std::vector<Indices> members = as_classes(y, x.cols).members();
  const Index classes = length(members);
  const Input given = Rf_isNull(bandwidth) ? Input() : as_input(bandwidth, classes, x.rows);
  const DensityOptions settings = as_density_options(options);
  std::vector<DensityFit> fits(x.rows / width * classes);
  Runner(runner).run(length(fits), 100 * real(x.rows * x.cols), [&](Index item, Index) {
    const Index k = item % classes;
    const Index first = item / classes * width;
    const Matrix points = complete_samples(x.band(first, width), members[k]);
    Doubles own;
    for (Index j = 0; j < width && !given.empty(); ++j) own.push_back(given(k, first + j));
    if (points.rows > 0) fits[item] = fit_density(points, own, settings, serial());
  });
  Rcpp::List out(fits.size());
  for (Index item = 0; item < length(fits); ++item) {
    if (!fits[item].weights.empty()) out[item] = wrap_density(fits[item]);
  }
  return out;
}

// `x` is samples by features, and `densities` as above; a block with a NULL is left out.
// With `by_block` there is a column for each block within each class; otherwise their sum.
// [[Rcpp::export(rng = false)]]
SEXP cpp_log_densities(SEXP x, const Rcpp::List& densities, int classes, bool by_block,
                       SEXP runner) {
  constexpr Index kPart = 32;
  const Input points = as_input(x);
  const Index blocks = densities.size() / classes;
  const Index width = points.cols / std::max<Index>(blocks, 1);
  std::vector<Density> parts(blocks * classes);
  std::vector<bool> usable(blocks, true);
  for (Index item = 0; item < length(parts); ++item) {
    SEXP density = densities[item];
    if (Rf_isNull(density)) {
      usable[item / classes] = false;
    } else {
      parts[item] = as_density(density, width);
    }
  }
  const Result out(points.rows, by_block ? blocks * classes : classes);
  out.fill(0);
  const double work = 100 * real(points.rows * length(parts));
  Runner(runner).run(blocks_of(points.rows, kPart), work, [&](Index part, Index) {
    Doubles scratch;
    for (Index item = 0; item < length(parts); ++item) {
      const Index block = item / classes;
      double* to = out.col(by_block ? item % classes * blocks + block : item % classes);
      for (Index i = part * kPart; usable[block] && i < std::min(points.rows, (part + 1) * kPart);
           ++i) {
        to[i] += log_density(parts[item], &points(i, block * width), points.stride, scratch);
      }
    }
  });
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_fit_tables(SEXP cells, SEXP y, SEXP lattice, int nodes, SEXP bandwidth, SEXP options,
                          SEXP runner) {
  const Cells clean = as_cells(cells);
  const Index genes = clean.value.rows;
  const Classes classes = as_classes(y, clean.value.cols);
  const Result values(nodes * classes.count, genes);
  const Result used(classes.count, genes);
  if (Rf_isNull(bandwidth)) {
    used.fill(kMissing);
  } else {
    used.assign(as_input(bandwidth, classes.count, genes));
  }
  Rcpp::NumericVector signal(genes);
  fit_tables(clean.value, clean.weight, classes, as_input(lattice, kLatticeRows, genes),
             {as_density_options(options), used}, Runner(runner), values, signal.begin());
  return named_list({{"values", values}, {"bandwidth", used}, {"signal", signal}});
}
