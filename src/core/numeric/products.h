#pragma once

#include "core/numeric/executor.h"
#include "core/numeric/matrix.h"

// Matrix products over long columns. Eigen at R's flags has only SSE2, a quarter of this speed.
// A result's rounding depends on its own two columns alone, never on their neighbours.
namespace sturdy {

// out += t(a) b
void add_inner_products(Input a, Input b, Output out);

// out += t(a) a
void add_gram(Input a, Output out, const Executor& executor = serial());

// out += factor a t(a), for as many columns as `out` has. Cells above the diagonal may be left out.
void add_outer_gram(Input a, double factor, Output out, const Executor& executor = serial());

// out = a coefficients
void combine_columns(Input a, Input coefficients, Output out, const Executor& executor = serial());

}  // namespace sturdy
