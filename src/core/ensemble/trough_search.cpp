#include "ensemble/trough_search.h"

#include <algorithm>
#include <cmath>

namespace phenostrata {
namespace {

constexpr double min_pair_z = 1.2;
constexpr std::size_t min_subjects_per_component = 6;

}  // namespace

void TroughSearch::load(const Table& table, std::size_t max_k, const Executor& executor) {
  ranks_ = choose_ranks(table.rows, max_k);
  subspace_.fit(table, ranks_[1], executor);
  // 2, 3, 4, 6, 9, 13 and so on. Merging supplies the numbers between.
  max_k = std::clamp<std::size_t>(table.rows / min_subjects_per_component, 2, max_k);
  component_counts_.clear();
  for (std::size_t k = 2; k < max_k; k += k / 2) component_counts_.push_back(k);
  component_counts_.push_back(max_k);
}

void TroughSearch::run(std::size_t start_count, Seed seed, const Executor& executor,
                       const Visit& visit) {
  for (const std::size_t rank : ranks_) {
    proposals_.load(subspace_, rank, Covariance::tied, executor);
    for (const std::size_t k : component_counts_) {
      costs_.clear();
      for (std::size_t start = 0; start < start_count; ++start) {
        const double cost =
            proposals_.fit(k, start, seed.child("rank", rank).child("k", k), executor);
        const auto is_same_optimum = [&](double other) { return std::abs(cost - other) < 0.1; };
        if (cost == failed_cost || std::any_of(costs_.begin(), costs_.end(), is_same_optimum)) {
          continue;
        }
        costs_.push_back(cost);
        separation_.measure(proposals_.projection(), proposals_.labels());
        while (separation_.find_min_z() < min_pair_z) separation_.merge_weakest_pair();
        if (separation_.cluster_count() > 1) visit(proposals_.mixture(), separation_);
      }
    }
    if (subspace_.deviations().size() <= rank) break;
  }
}

std::vector<Labels> find_separated_partitions(const std::vector<const Table*>& views,
                                              std::size_t max_k, std::size_t repeat_count,
                                              Seed seed, const Executor& executor) {
  std::vector<std::vector<Labels>> by_search(views.size() * repeat_count);
  executor.parallel_for(by_search.size(), [&](std::size_t task, std::size_t /*worker*/) {
    TroughSearch search;
    search.load(*views[task % views.size()], max_k, executor.make_nested());
    // The trees are deterministic, so only the first repeat starts from them.
    search.run(task < views.size() ? Proposals::start_count : Proposals::random_start_count,
               seed.child("search", task), executor.make_nested(),
               [&](const CorrelatedMixture& /*mixture*/, const Separation& separation) {
                 by_search[task].push_back(separation.labels());
               });
  });
  std::vector<Labels> partitions;
  for (const std::vector<Labels>& search_partitions : by_search) {
    partitions.insert(partitions.end(), search_partitions.begin(), search_partitions.end());
  }
  return partitions;
}

}  // namespace phenostrata
