// Runs the core on a thread of its own, while R's thread shows progress and watches for Ctrl-C.
#pragma once

#include <Rcpp/Lightest>
#include <functional>

#include "base/executor.h"

namespace phenostrata {

// `job` comes from run_core() in R. `work` must not touch any R object.
void run_job(const Rcpp::List& job, const std::function<void(const Executor&)>& work);

}  // namespace phenostrata
