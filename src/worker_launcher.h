// Runs the executor's workers on RcppParallel's threads.
#pragma once

#include <cstddef>

#include "base/executor.h"

namespace phenostrata {

// The launcher serves one job, and uses at most `thread_count` threads.
Executor::WorkerLauncher make_worker_launcher(std::size_t thread_count);

}  // namespace phenostrata
