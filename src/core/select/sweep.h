// The published search: Algorithm 2 of Canul-Reich et al. (2015), once for each run and maximum
// size.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/random.h"
#include "select/subset_purity.h"

namespace phenostrata {

// Both have an entry for each move.
struct Schedule {
  std::vector<double> temperatures;
  std::vector<double>
      replaced_fractions;  // The largest fraction of the features that it may replace.
};

struct SweepSearch {
  Seed seed;
  std::size_t max_size;
  bool is_traced;
};

struct SweepResult {
  Subset best;  // In ascending order.
  double purity = 0;
  std::size_t evaluation_count = 0;
  std::size_t proposed_feature_count = 0;  // The sum of the evaluated subsets' sizes.
  // If traced, an entry for each evaluation: the proposed subset, and the current purity after it.
  std::vector<double> proposed_sizes, proposed_purities, current_purities;
};

// The cohort has at least two features, and each `max_size` lies from 2 to their number.
std::vector<SweepResult> run_sweep(const LabelledCohort& cohort, const Schedule& schedule,
                                   const std::vector<SweepSearch>& searches,
                                   const Executor& executor);

}  // namespace phenostrata
