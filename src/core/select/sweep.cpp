#include "select/sweep.h"

#include <algorithm>

#include "select/anneal.h"

namespace phenostrata {
namespace {

constexpr std::size_t min_subset_size = 2;

// Replaces up to `fraction` of the features, and lets the size drift by one.
void propose_neighbour(SubsetSampler& sampler, double fraction, std::size_t max_size,
                       Random& random) {
  const auto max_count = static_cast<std::size_t>(fraction * static_cast<double>(sampler.size()));
  const std::size_t replaced_count =
      std::min(1 + random.draw_index(std::max(max_count, std::size_t{1})), sampler.unused_count());
  const std::size_t size_change = random.draw_index(3);
  const bool should_grow = size_change == 0 && sampler.size() < max_size;
  const bool should_shrink =
      (size_change == 1 || replaced_count == 0) && sampler.size() > min_subset_size;
  sampler.propose(std::max(replaced_count, std::size_t{should_shrink}) - std::size_t{should_grow},
                  replaced_count - std::size_t{should_shrink && replaced_count > 0}, random);
}

class Searcher {
 public:
  explicit Searcher(const LabelledCohort& cohort)
      : feature_count_(cohort.table.cols()), purity_(cohort) {}

  void run(const SweepSearch& search, const Schedule& schedule, const Executor& executor,
           SweepResult& result) {
    Random random(search.seed);
    const std::size_t size =
        min_subset_size + random.draw_index(search.max_size - min_subset_size + 1);
    random.sample_indices(feature_count_, size, initial_subset_);
    sampler_.start(initial_subset_, feature_count_);
    double current = 0;
    for (std::size_t move = 0; move <= schedule.temperatures.size(); ++move) {
      if (move > 0) {
        propose_neighbour(sampler_, schedule.replaced_fractions[move - 1], search.max_size, random);
      }
      const double proposed = evaluate(executor, result);
      if (move == 0 || is_accepted(current - proposed, schedule.temperatures[move - 1], random)) {
        current = proposed;
        sampler_.accept();
        purity_.accept_subset();
      }
      if (!search.is_traced) continue;
      result.proposed_sizes.push_back(static_cast<double>(sampler_.trial().size()));
      result.proposed_purities.push_back(proposed);
      result.current_purities.push_back(current);
    }
  }

 private:
  // A new best must be confirmed, or the search would favour rounding errors in near ties. The
  // smaller subset wins.
  double evaluate(const Executor& executor, SweepResult& result) {
    const Subset& trial = sampler_.trial();
    const auto is_new_best = [&](double purity) {
      return purity > result.purity ||
             (purity == result.purity && trial.size() < result.best.size());
    };
    ++result.evaluation_count;
    result.proposed_feature_count += trial.size();
    const double estimate = purity_.estimate(trial, executor);
    if (!is_new_best(estimate)) return estimate;
    sorted_ = trial;
    std::sort(sorted_.begin(), sorted_.end());
    const double purity = purity_.confirm(sorted_, executor);
    if (is_new_best(purity)) {
      result.best = sorted_;
      result.purity = purity;
    }
    return purity;
  }

  std::size_t feature_count_;
  SubsetPurity purity_;
  SubsetSampler sampler_;
  Subset initial_subset_, sorted_;
};

}  // namespace

std::vector<SweepResult> run_sweep(const LabelledCohort& cohort, const Schedule& schedule,
                                   const std::vector<SweepSearch>& searches,
                                   const Executor& executor) {
  std::vector<Searcher> searchers(std::min(executor.worker_count(), searches.size()),
                                  Searcher(cohort));
  std::vector<SweepResult> results(searches.size());
  executor.expect_steps(searches.size());
  executor.parallel_for(searches.size(), [&](std::size_t task, std::size_t worker) {
    searchers[worker].run(searches[task], schedule, executor.make_nested(), results[task]);
    executor.finish_step();
  });
  return results;
}

}  // namespace phenostrata
