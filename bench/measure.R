# Runs calls, and measures their time and memory.

# Resident memory as Linux reports it: `field` is "VmRSS" (current) or "VmHWM" (peak).
get_resident_megabytes <- function(field) {
  line <- grep(paste0("^", field), readLines("/proc/self/status"), value = TRUE)
  as.double(gsub("\\D", "", line)) / 1024
}

# Memory that the allocator retains after free() would understate the next run's peak.
release_memory <- Rcpp::cppFunction(
  "void release_memory() { malloc_trim(0); }", includes = "#include <malloc.h>",
  cacheDir = "bench/results/compiled"
)

suppress_conditions <- function(code) suppressWarnings(suppressMessages(code))

# The `value` of `run()`, its median `seconds` over up to five runs that start within
# `budget_seconds`, and the `megabytes` that the first run added to the process at its peak.
measure_run <- function(run, seed = 1, budget_seconds = 2) {
  seconds <- double()
  gc()
  release_memory()
  writeLines("5", "/proc/self/clear_refs")
  initial_megabytes <- get_resident_megabytes("VmRSS")
  while (length(seconds) < 5 && sum(seconds) < budget_seconds) {
    set.seed(seed)
    gc(full = FALSE)
    start_time <- Sys.time()
    value <- suppress_conditions(run())
    seconds <- c(seconds, as.double(Sys.time() - start_time, units = "secs"))
    if (length(seconds) == 1) megabytes <- get_resident_megabytes("VmHWM") - initial_megabytes
  }
  list(value = value, seconds = stats::median(seconds), megabytes = max(0, megabytes))
}

# The same for `call` in a new R process. `megabytes` is the process's peak, with R and `inputs`.
measure_in_subprocess <- function(call, inputs) {
  callr::r(args = list(call, inputs), function(call, inputs) {
    library(phenostrata)
    source("bench/measure.R")
    measurement <- measure_run(function() eval(call, inputs))
    replace(measurement, "megabytes", get_resident_megabytes("VmHWM"))
  })
}

# One single-threaded process for each core. Results do not depend on the number of either.
map_in_parallel <- function(x, run, ...) {
  results <- parallel::mclapply(x, run, ..., mc.cores = 2, mc.preschedule = FALSE)
  for (result in results) if (inherits(result, "try-error")) stop(result)
  results
}

fit_seeded_ensemble <- function(data, seed = 1, ...) {
  force(data)
  set.seed(seed)
  suppress_conditions(cluster_ensemble(data, ...))
}
