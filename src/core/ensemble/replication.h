// Replication analysis (Breckenridge 1989), as Shen et al. (2007) use it: cluster both halves of a
// split, train a forest on one half's clusters, and compare its labels with the other half's own.
#pragma once

#include <cstddef>
#include <vector>

#include "base/completions.h"
#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "ensemble/members.h"

namespace phenostrata {

// Draws two disjoint halves, without splitting a group of subjects.
class HalfSplitter {
 public:
  // `groups` labels every subject, from 0. No half is larger than `max_half_size`.
  HalfSplitter(const Labels& groups, std::size_t max_half_size);

  struct Halves {
    std::vector<std::size_t> train, test, order;
  };
  void split(Seed seed, Halves& out) const;

 private:
  std::vector<std::vector<std::size_t>> members_;
  std::size_t max_half_size_;
};

struct ReplicationOptions {
  MemberGrid grid;
  std::vector<std::size_t> splits;  // Their numbers, which key their random streams.
  std::size_t tree_count = 100;
};

// Adjusted Rand indices: one row per split and one column per cell of the grid. NaN where a member
// failed. Each split gets its own draw of the missing values.
Matrix<double> replicate_splits(const Completions& source, const HalfSplitter& splitter,
                                const ReplicationOptions& options, Seed seed,
                                const Executor& executor);

}  // namespace phenostrata
