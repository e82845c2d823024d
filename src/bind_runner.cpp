#include "bind.h"

#include <atomic>
#include <chrono>
#include <exception>

#include "core/numeric/dispatch.h"
#include "parallel_library.h"

namespace sturdy {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kTickInterval(100);
constexpr double kCellsForThreads = 20000;

// When R is next due a turn. It spans loops, so that many short ones can be interrupted too.
Clock::time_point& next_tick() {
  static Clock::time_point due;
  return due;
}

// Takes items until none are left or R is due a turn.
struct Shift : RcppParallel::Worker {
  Shift(Index item_count, const Executor::Body& item_body, Index threads)
      : items(item_count), body(item_body) {
    failures.resize(threads);
  }

  void operator()(std::size_t begin, std::size_t end) override {
    for (auto worker = static_cast<Index>(begin); worker < static_cast<Index>(end); ++worker) {
      // One of RcppParallel's back ends would swallow an exception.
      try {
        for (Index item = next++; item < items; item = next++) {
          body(item, worker);
          if (Clock::now() >= next_tick()) break;
        }
      } catch (...) {
        failures[worker] = std::current_exception();
        next = items;
      }
    }
  }

  Index items;
  const Executor::Body& body;
  std::vector<std::exception_ptr> failures;
  std::atomic<Index> next{0};
};

}  // namespace

Runner::Runner(SEXP runner)
    : threads_(std::max(Rcpp::as<int>(field(runner, "threads")), 1)),
      tick_(field(runner, "tick")) {}

void Runner::run(Index items, double cells, const Body& body) const {
  const Index threads = cells < kCellsForThreads ? 1 : std::min(threads_, items);
  Shift shift(items, body, threads);
  while (shift.next < items) {
    if (Clock::now() >= next_tick()) {
      Rcpp::checkUserInterrupt();
      const Rcpp::Function tick(tick_);
      tick(real(shift.next) / real(items));
      next_tick() = Clock::now() + kTickInterval;
    }
    if (threads == 1) {
      shift(0, 1);
    } else {
      RcppParallel::parallelFor(0, threads, shift, 1, static_cast<int>(threads));
    }
    for (const std::exception_ptr& failure : shift.failures) {
      if (failure) std::rethrow_exception(failure);
    }
  }
}

}  // namespace sturdy

// [[Rcpp::export(rng = false)]]
int cpp_limit_lanes(int most) {
  sturdy::limit_lanes(most);
  return sturdy::active_lanes();
}
