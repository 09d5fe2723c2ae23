// The one way that the core runs work in parallel, reports progress and stops early.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>

namespace phenostrata {

// Thrown out of a job that was asked to stop.
struct Cancelled : std::exception {};

// Shared between a running job and the thread that watches it.
struct Progress {
  std::atomic<std::size_t> completed_steps{0};
  std::atomic<std::size_t> total_steps{0};
  std::atomic<bool> cancelled{false};
};

class Executor {
 public:
  using Task = std::function<void(std::size_t task, std::size_t worker)>;
  using WorkerBody = std::function<void(std::size_t worker)>;
  // Calls `body` for one or more distinct workers below `worker_count`, perhaps concurrently, and
  // waits for them. Any one call can run every task, and `body` never throws.
  using WorkerLauncher = std::function<void(std::size_t worker_count, const WorkerBody& body)>;

  // `launcher` and `progress` must outlive the executor and its copies.
  Executor(const WorkerLauncher& launcher, std::size_t worker_count, Progress& progress)
      : launcher_(&launcher), worker_count_(worker_count), progress_(&progress) {}

  [[nodiscard]] std::size_t worker_count() const { return worker_count_; }

  // For an auxiliary computation, whose steps should not count as progress.
  [[nodiscard]] Executor make_silent() const {
    Executor copy = *this;
    copy.reports_progress_ = false;
    return copy;
  }
  // For an outer loop that leaves the threads to its tasks.
  [[nodiscard]] Executor make_serial() const {
    Executor copy = *this;
    copy.worker_count_ = 1;
    return copy;
  }
  // For work inside a task: silent, with one worker. It can still be stopped.
  [[nodiscard]] Executor make_nested() const { return make_silent().make_serial(); }

  // Runs every task. `worker` is below worker_count() and picks a workspace. It must not affect
  // results.
  template <class Body>
  void parallel_for(std::size_t task_count, const Body& body) const {
    if (std::min(worker_count_, task_count) > 1) return dispatch_tasks(task_count, std::cref(body));
    for (std::size_t task = 0; task < task_count; ++task) {
      throw_if_cancelled();
      body(task, std::size_t{0});
    }
  }

  // Runs `body(first, count, worker)` over consecutive blocks of `item_count`.
  template <class Body>
  void parallel_blocks(std::size_t item_count, std::size_t block_size, const Body& body) const {
    parallel_for(
        (item_count + block_size - 1) / block_size, [&](std::size_t task, std::size_t worker) {
          body(task * block_size, std::min(block_size, item_count - task * block_size), worker);
        });
  }

  // Long loops call this at least a few times a second.
  void throw_if_cancelled() const {
    if (progress_->cancelled.load(std::memory_order_relaxed)) throw Cancelled();
  }
  void expect_steps(std::size_t step_count) const {
    if (reports_progress_) progress_->total_steps += step_count;
  }
  void finish_step() const {
    if (reports_progress_) ++progress_->completed_steps;
  }

 private:
  void dispatch_tasks(std::size_t task_count, const Task& body) const;

  const WorkerLauncher* launcher_;
  std::size_t worker_count_;
  Progress* progress_;
  bool reports_progress_ = true;
};

}  // namespace phenostrata
