#include "bind.h"
#include "core/optim/hho.h"

using namespace sturdy;

// [[Rcpp::export(rng = false)]]
Rcpp::List cpp_hho(const Rcpp::Function& fn, SEXP lower, SEXP upper, int hawks, int iterations,
                   double tolerance, int seed) {
  const HhoResult result =
      hho([&](const Doubles& point) { return Rcpp::as<double>(fn(point)); }, as_doubles(lower),
          as_doubles(upper), {hawks, iterations, tolerance}, Random(scramble(seed)));
  return named_list({{"par", result.best},
                     {"value", result.value},
                     {"counts", real(result.evaluations)},
                     {"trace", result.trace}});
}
