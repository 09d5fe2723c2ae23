#include "base/executor.h"

#include <mutex>

namespace phenostrata {

// Workers pull tasks from a counter, so the result does not depend on how they are scheduled.
// Exceptions are caught in the worker, because a launcher may discard them.
void Executor::dispatch_tasks(std::size_t task_count, const Task& body) const {
  std::atomic<std::size_t> next_task{0};
  std::exception_ptr error;
  std::once_flag error_flag;
  (*launcher_)(std::min(worker_count_, task_count), [&](std::size_t worker) {
    try {
      for (std::size_t task = next_task++; task < task_count; task = next_task++) {
        throw_if_cancelled();
        body(task, worker);
      }
    } catch (...) {
      next_task = task_count;
      std::call_once(error_flag, [&] { error = std::current_exception(); });
    }
  });
  if (error) std::rethrow_exception(error);
}

}  // namespace phenostrata
