// Agglomerative clustering in O(n^2) by the nearest-neighbour chain (Murtagh 1983).
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/table.h"
#include "cluster/merge.h"
#include "distance/points.h"

namespace phenostrata {

enum class Linkage { ward, average, complete, single };

// The tree as stats::hclust() writes it: -i is subject i and +m is merge m, both counted from 1.
struct Dendrogram {
  std::vector<std::int32_t> left, right;
  std::vector<double> heights;
  Labels order;  // The subjects, ordered so that no branches cross.
};

template <class T>
class Hierarchy {
 public:
  // From distances, which it overwrites. Ward's linkage needs them squared, but its heights are
  // not.
  void build(Matrix<T>& distances, Linkage linkage, const Executor& executor);
  // From unsquared distances, condensed.
  void build(const double* condensed, std::size_t subject_count, Linkage linkage,
             const Executor& executor);
  // From points under Metric::squared_euclidean. `distances` is a workspace.
  void build(const Points<T>& points, Linkage linkage, const Executor& executor,
             Matrix<T>& distances);

  Dendrogram build_dendrogram();

  // Returns false if k clusters would split identical subjects.
  bool cut(std::size_t k, Labels& labels);

 private:
  // Copies into a row its distances from the unions that have formed since it was last read.
  void apply_pending_updates(View<T> distances, std::size_t row);
  void sort_merges();

  std::vector<Merge> merges_;  // From the lowest.
  struct Union {
    std::size_t row, merge;  // Merges count from 1.
  };
  std::vector<Union> unions_;                // The active ones, from the earliest.
  std::vector<std::size_t> applied_counts_;  // The number of merges applied to each row.
  std::vector<std::size_t> chain_;
  DisjointSets groups_;
  Matrix<T> sizes_;
  Matrix<T> inactive_mask_;  // Infinite for a cluster that has been merged away, and 0 otherwise.
};

}  // namespace phenostrata
