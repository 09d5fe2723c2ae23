// Runs a local search from several starts and keeps the best.
#pragma once

#include <cstddef>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "base/executor.h"

namespace phenostrata {

inline constexpr double failed_cost = std::numeric_limits<double>::infinity();

// A workspace. `Search` holds one start's state, which is its result once it has run.
template <class Search>
class Restarts {
 public:
  // `run(search, start)` returns its cost, or failed_cost. The earliest of equal starts wins, so
  // the result does not depend on the workers. It is null if every start failed.
  template <class Run>
  const Search* run_starts(std::size_t start_count, const Executor& executor, const Run& run) {
    slots_.resize(executor.worker_count());
    for (Slot& slot : slots_) slot.cost = failed_cost;
    executor.expect_steps(start_count);
    executor.parallel_for(start_count, [&](std::size_t start, std::size_t worker) {
      Slot& slot = slots_[worker];
      const double cost = run(slot.trial, start);
      executor.finish_step();
      if (!(cost < slot.cost)) return;
      std::swap(slot.trial, slot.best);
      slot.cost = cost;
      slot.start = start;
    });
    const Slot* best_slot = slots_.data();
    for (const Slot& slot : slots_) {
      if (std::tie(slot.cost, slot.start) < std::tie(best_slot->cost, best_slot->start)) {
        best_slot = &slot;
      }
    }
    return best_slot->cost < failed_cost ? &best_slot->best : nullptr;
  }

 private:
  struct Slot {
    Search trial, best;
    double cost = failed_cost;
    std::size_t start = 0;
  };
  std::vector<Slot> slots_;
};

}  // namespace phenostrata
