#pragma once

#include <functional>

#include "core/numeric/matrix.h"

namespace sturdy {

// The one parallel loop. Each item writes only its own results, so these never depend on the
// number of threads. `worker` is below threads(), for picking a scratch buffer.
class Executor {
 public:
  using Body = std::function<void(Index item, Index worker)>;

  Executor() = default;
  Executor(const Executor&) = delete;
  Executor& operator=(const Executor&) = delete;
  virtual ~Executor() = default;

  virtual Index threads() const { return 1; }
  // `cells` is the rough size of the whole job; small jobs are not worth waking a thread.
  virtual void run(Index items, double /*cells*/, const Body& body) const {
    for (Index item = 0; item < items; ++item) body(item, 0);
  }
};

// For work that is already inside a parallel loop.
inline const Executor& serial() {
  static const Executor executor;
  return executor;
}

}  // namespace sturdy
