// The only file that includes RcppParallel, whose headers are slow to compile.
#include "worker_launcher.h"

#include <RcppParallel.h>

#include <algorithm>
#include <atomic>
#include <memory>

namespace phenostrata {
namespace {

// Each index of the range is one worker. The TinyThread back end ignores `numThreads`, but never
// starts more threads than there are indices.
class WorkerRange : public RcppParallel::Worker {
 public:
  explicit WorkerRange(const Executor::WorkerBody& body) : body_(&body) {}

  void operator()(std::size_t begin, std::size_t end) override {
    for (std::size_t worker = begin; worker < end; ++worker) (*body_)(worker);
  }

 private:
  const Executor::WorkerBody* body_;
};

// TBB prints a warning when it is asked for more threads than the process has cores.
int limit_thread_count(std::size_t thread_count) {
#if RCPP_PARALLEL_USE_TBB
  return std::min(static_cast<int>(thread_count), tbb::this_task_arena::max_concurrency());
#else
  return static_cast<int>(thread_count);
#endif
}

}  // namespace

Executor::WorkerLauncher make_worker_launcher(std::size_t thread_count) {
  return [thread_count, is_running = std::make_shared<std::atomic<bool>>(false)](
             std::size_t worker_count, const Executor::WorkerBody& body) {
    // A nested loop runs on its caller's thread, so that the job stays within `thread_count`.
    if (is_running->exchange(true)) return body(0);
    WorkerRange range(body);
    RcppParallel::parallelFor(0, worker_count, range, 1, limit_thread_count(thread_count));
    *is_running = false;
  };
}

}  // namespace phenostrata
