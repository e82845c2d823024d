#include "core/numeric/products.h"

namespace sturdy {

// Coefficients in either orientation: `along` is the step from one input column to the next, and
// `across` from one result to the next. The results replace the output, or are added to it.
struct Combination {
  const double* coefficients;
  Index along;
  Index across;
  bool added = false;
  double factor = 1;
};

}  // namespace sturdy

#define STURDY_LANE_CODE "core/numeric/products_lanes.h"
#include "core/numeric/each_lane_width.h"

namespace sturdy {
namespace {

// Rows and columns taken at a time, so that those in use stay in cache.
constexpr Index kBand = 1008;
constexpr Index kPanel = 24;
constexpr Index kDepth = 96;

}  // namespace

void add_inner_products(Input a, Input b, Output out) {
  for (Index first = 0; first < a.rows; first += kBand) {
    const Index rows = std::min(kBand, a.rows - first);
    STURDY_KERNEL(inner_products)(a.band(first, rows), b.band(first, rows), out);
  }
}

void add_gram(Input a, Output out, const Executor& executor) {
  const Index panels = blocks_of(a.cols, kPanel);
  executor.run(panels, real(a.rows * a.cols), [&](Index panel, Index) {
    const Index first = panel * kPanel;
    const Index width = std::min(kPanel, a.cols - first);
    add_inner_products(a.columns(first, a.cols - first), a.columns(first, width),
                       out.columns(first, width).band(first, a.cols - first));
  });
  for (Index j = 0; j < a.cols; ++j) {
    for (Index i = 0; i < j; ++i) out(i, j) = out(j, i);
  }
}

void combine_columns(Input a, Input coefficients, Output out, const Executor& executor) {
  executor.run(blocks_of(a.rows, kBand), real(a.rows * a.cols), [&](Index band, Index) {
    const Index first = band * kBand;
    const Index rows = std::min(kBand, a.rows - first);
    STURDY_KERNEL(combine)
    (a.band(first, rows), {coefficients.data, 1, coefficients.stride}, out.band(first, rows));
  });
}

void add_outer_gram(Input a, double factor, Output out, const Executor& executor) {
  for (Index done = 0; done < a.cols; done += kDepth) {
    const Input part = a.columns(done, std::min(kDepth, a.cols - done));
    executor.run(blocks_of(a.rows, kPanel), real(a.rows * part.cols), [&](Index panel, Index) {
      const Index first = panel * kPanel;
      const Index rows = std::min(kPanel, a.rows - first);
      STURDY_KERNEL(combine)
      (part.band(first, rows), {part.data, a.stride, 1, true, factor},
       out.band(first, rows).columns(0, std::min(first + rows, out.cols)));
    });
  }
}

}  // namespace sturdy
