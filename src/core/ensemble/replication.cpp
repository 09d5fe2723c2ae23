#include "ensemble/replication.h"

#include <algorithm>

#include "forest/forest.h"
#include "metrics/agreement.h"

namespace phenostrata {

namespace {

// The first method with the same labels at this k. Its forest would be the same, so it is reused.
std::size_t find_first_duplicate(const std::vector<Solution>& solutions, std::size_t cell,
                                 const MemberGrid& grid) {
  const std::size_t k_count = grid.k_values.size();
  std::size_t earlier = cell % k_count;
  while (is_correlated(grid.methods[earlier / k_count]) || solutions[earlier].has_failed ||
         solutions[earlier].labels != solutions[cell].labels) {
    earlier += k_count;
  }
  return earlier;
}

}  // namespace

HalfSplitter::HalfSplitter(const Labels& groups, std::size_t max_half_size)
    : members_(static_cast<std::size_t>(*std::max_element(groups.begin(), groups.end())) + 1),
      max_half_size_(max_half_size) {
  for (std::size_t i = 0; i < groups.size(); ++i) {
    members_[static_cast<std::size_t>(groups[i])].push_back(i);
  }
}

// Each group, in random order, joins whichever half is smaller.
void HalfSplitter::split(Seed seed, Halves& out) const {
  Random(seed).sample_indices(members_.size(), std::min(members_.size(), 2 * max_half_size_),
                              out.order);
  out.train.clear();
  out.test.clear();
  for (const std::size_t group : out.order) {
    std::vector<std::size_t>& half = out.train.size() < out.test.size() ? out.train : out.test;
    const std::size_t added_count = std::min(members_[group].size(), max_half_size_ - half.size());
    half.insert(half.end(), members_[group].data(), members_[group].data() + added_count);
  }
}

Matrix<double> replicate_splits(const Completions& source, const HalfSplitter& splitter,
                                const ReplicationOptions& options, Seed seed,
                                const Executor& executor) {
  struct Workspace {
    HalfSplitter::Halves halves;
    TableBuffer table;
    Members train, test;
    Forest forest;
    std::vector<Labels> predicted;
    Contingency agreement;
  };
  const MemberGrid& grid = options.grid;
  const Executor inner_executor = executor.make_nested();
  std::vector<Workspace> workspaces(executor.worker_count());
  Matrix<double> indices(options.splits.size(), grid.size(), missing_value<double>);
  executor.expect_steps(options.splits.size());
  executor.parallel_for(options.splits.size(), [&](std::size_t split, std::size_t worker) {
    auto& [halves, table, train, test, forest, predicted, agreement] = workspaces[worker];
    const Seed split_seed = seed.child("split", options.splits[split]);
    splitter.split(split_seed.child("halves"), halves);
    source.draw(halves.train, split_seed.child("train draw"), table);
    train.cluster(table.table(), grid, split_seed.child("train"), inner_executor);
    source.draw(halves.test, split_seed.child("test draw"), table);
    test.cluster(table.table(), grid, split_seed.child("test"), inner_executor);
    forest.attach(train.points().by_subject.const_view(), test.points().by_feature());
    predicted.resize(grid.size());
    for (std::size_t cell = 0; cell < grid.size(); ++cell) {
      const Solution& training_solution = train.solutions()[cell];
      const Solution& test_solution = test.solutions()[cell];
      if (training_solution.has_failed) continue;
      const std::size_t k = grid.k_values[cell % grid.k_values.size()];
      const Method method = grid.methods[cell / grid.k_values.size()];
      const std::size_t duplicate =
          is_correlated(method) ? cell : find_first_duplicate(train.solutions(), cell, grid);
      if (is_correlated(method)) {
        train.classify(method, cell, test.points(), predicted[cell]);
      } else if (duplicate == cell) {
        forest.predict(training_solution.labels, k, options.tree_count,
                       split_seed.child("forest", k), inner_executor, predicted[cell]);
      }
      if (test_solution.has_failed) continue;
      agreement.count(predicted[duplicate], test_solution.labels);
      indices[split][cell] = agreement.compute_adjusted_rand();
    }
    executor.finish_step();
  });
  return indices;
}

}  // namespace phenostrata
