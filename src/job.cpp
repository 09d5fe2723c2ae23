#include "job.h"

#include <chrono>
#include <future>
#include <string>

#include "base/dispatch.h"
#include "worker_launcher.h"

#ifndef _WIN32
#include <unistd.h>
#endif

namespace phenostrata {
namespace {

// TBB's threads do not survive a fork, and under mclapply() the cores are in use already.
#ifdef _WIN32
bool is_forked_child() { return false; }
#else
const pid_t loading_process_id = getpid();
bool is_forked_child() { return getpid() != loading_process_id; }
#endif

}  // namespace

void run_job(const Rcpp::List& job, const std::function<void(const Executor&)>& work) {
  const Rcpp::Function show_progress = job["show_progress"];
  const std::size_t thread_count = is_forked_child() ? 1 : Rcpp::as<std::size_t>(job["threads"]);
  Progress progress;
  const Executor::WorkerLauncher launcher = make_worker_launcher(thread_count);
  const Executor executor(launcher, thread_count, progress);
  std::future<void> job_future = std::async(std::launch::async, [&] { work(executor); });
  try {
    while (job_future.wait_for(std::chrono::milliseconds(100)) != std::future_status::ready) {
      Rcpp::unwindProtect([] {
        R_CheckUserInterrupt();
        return R_NilValue;
      });
      show_progress(static_cast<double>(progress.completed_steps),
                    static_cast<double>(progress.total_steps));
    }
  } catch (...) {
    progress.cancelled = true;
    job_future.wait();
    throw;
  }
  job_future.get();
}

}  // namespace phenostrata

// [[Rcpp::export(rng = false)]]
std::string simd_level_cpp() {
  using phenostrata::Simd;
  const Simd level = phenostrata::get_simd_level();
  if (level == Simd::avx512) return "avx512";
  return level == Simd::avx2 ? "avx2" : "baseline";
}
