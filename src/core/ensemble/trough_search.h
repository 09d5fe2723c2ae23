// The search for partitions whose clusters are all separated by density troughs. It over-segments a
// table by tied mixtures, and merges the components that no trough separates (Hennig 2010).
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <vector>

#include "base/executor.h"
#include "base/random.h"
#include "base/table.h"
#include "ensemble/proposals.h"
#include "ensemble/separation.h"

namespace phenostrata {

class TroughSearch {
 public:
  using Visit = std::function<void(const CorrelatedMixture&, const Separation&)>;

  // `table` has no missing values. A mixture has up to `max_k` components.
  void load(const Table& table, std::size_t max_k, const Executor& executor);

  // Visits each partition of two or more clusters that the first `start_count` starts lead to.
  void run(std::size_t start_count, Seed seed, const Executor& executor, const Visit& visit);

  [[nodiscard]] const Subspace& subspace() const { return subspace_; }

 private:
  Subspace subspace_;
  Proposals proposals_;
  Separation separation_;
  std::array<std::size_t, 2> ranks_{};
  std::vector<std::size_t> component_counts_;
  std::vector<double> costs_;
};

// The partitions of `repeat_count` searches of each of `views`: the same rows under other weights.
std::vector<Labels> find_separated_partitions(const std::vector<const Table*>& views,
                                              std::size_t max_k, std::size_t repeat_count,
                                              Seed seed, const Executor& executor);

}  // namespace phenostrata
