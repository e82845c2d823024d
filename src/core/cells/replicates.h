#pragma once

#include "core/numeric/classes.h"
#include "core/numeric/executor.h"

namespace sturdy {

// Gives the same number to a few arrays that are far nearer to each other than to any other:
// their squared distances are under `ratio` times that to the next array. Classes only bound
// how many they may be.
Indices find_replicates(Input cells, const Classes& classes, double ratio,
                        const Executor& executor);

// For each array, the nearest that differs from it by under this `share` of both its own variance
// and `noise`, the variance of a cell that other genes cannot explain; or -1.
Indices find_duplicates(Input cells, double share, double noise, const Executor& executor);

}  // namespace sturdy
