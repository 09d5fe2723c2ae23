#include "cluster/hierarchy.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/pack.h"
#include "cluster/spanning_tree.h"
#include "distance/pairwise.h"

namespace phenostrata {
namespace {

template <class T>
constexpr T infinity = std::numeric_limits<T>::infinity();

// The first of the active clusters at the minimum distance.
struct FindNearestActive {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static std::size_t run(const T* distances, const T* inactive_mask,
                                            std::size_t n) {
    using P = Pack<T, Bytes>;
    P index = P::make_lane_indices();
    P minimum = infinity<T>;
    P best_index = T{0};
    for (std::size_t i = 0; i < n; i += P::lanes, index += T{P::lanes}) {
      const P distance = P::load(distances + i) + P::load(inactive_mask + i);
      best_index = if_less(distance, minimum, index, best_index);
      minimum = min(distance, minimum);
    }
    return find_argmin(minimum, best_index);
  }
};

// Lance and Williams (1967): overwrites `target` with the distances to the union.
struct MergeRows {
  template <class T>
  struct ClusterRow {
    T* distances;
    T size;
  };

  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(Linkage linkage, ClusterRow<T> target, ClusterRow<T> source,
                                     T merge_distance, View<const T> sizes) {
    using P = Pack<T, Bytes>;
    for (std::size_t i = 0; i < sizes.cols; i += P::lanes) {
      const P a = P::load(target.distances + i);
      const P b = P::load(source.distances + i);
      const P other = P::load(sizes[0] + i);
      P merged = min(a, b);
      if (linkage == Linkage::complete) merged = max(a, b);
      if (linkage == Linkage::average) {
        merged = (a * target.size + b * source.size) / (target.size + source.size);
      }
      if (linkage == Linkage::ward) {
        merged = ((other + target.size) * a + (other + source.size) * b - other * merge_distance) /
                 (other + (target.size + source.size));
      }
      merged.store(target.distances + i);
    }
  }
};

}  // namespace

template <class T>
void Hierarchy<T>::build(const double* condensed, std::size_t subject_count, Linkage linkage,
                         const Executor& executor) {
  if (linkage == Linkage::single) {
    merges_ = build_spanning_tree(condensed, subject_count, executor);
    return sort_merges();
  }
  Matrix<T> distances;
  expand_condensed(condensed, subject_count,
                   linkage == Linkage::ward ? Power::squared : Power::unsquared, executor,
                   distances);
  build(distances, linkage, executor);
}

template <class T>
void Hierarchy<T>::build(const Points<T>& points, Linkage linkage, const Executor& executor,
                         Matrix<T>& distances) {
  compute_distance_matrix(points, executor, distances);
  if (linkage != Linkage::ward) {
    executor.parallel_blocks(distances.rows(), 64, [&](std::size_t first, std::size_t count, auto) {
      for (std::size_t i = first; i < first + count; ++i) {
        std::for_each_n(distances[i], distances.cols(), [](T& d) { d = std::sqrt(d); });
      }
    });
  }
  build(distances, linkage, executor);
}

// A merge rewrites one row. Rewriting its column too would miss the cache for every subject.
template <class T>
void Hierarchy<T>::apply_pending_updates(View<T> distances, std::size_t row) {
  const std::size_t applied_count = std::exchange(applied_counts_[row], merges_.size());
  const auto first =
      std::partition_point(unions_.begin(), unions_.end(),
                           [&](const Union& existing) { return existing.merge <= applied_count; });
  // Both the reads and the writes are scattered, so the processor cannot prefetch them.
  constexpr std::ptrdiff_t prefetch_distance = 48;
  if (unions_.end() - first > prefetch_distance) {
    for (std::size_t i = 0; i < distances.cols; i += pack_lanes<T>) {
      __builtin_prefetch(distances[row] + i, 1, 2);
    }
  }
  for (auto later_union = first; later_union != unions_.end(); ++later_union) {
    if (unions_.end() - later_union > prefetch_distance) {
      __builtin_prefetch(distances[later_union[prefetch_distance].row] + row);
    }
    distances[row][later_union->row] = distances[later_union->row][row];
  }
}

template <class T>
void Hierarchy<T>::build(Matrix<T>& distances, Linkage linkage, const Executor& executor) {
  const std::size_t n = distances.rows();
  merges_.clear();
  chain_.clear();
  sizes_.assign(1, n, 1);
  inactive_mask_.assign(1, n, infinity<T>);
  std::fill_n(inactive_mask_[0], n, T{0});
  unions_.clear();
  applied_counts_.assign(n, 0);
  for (std::size_t i = 0; i < n; ++i) distances[i][i] = infinity<T>;

  while (merges_.size() + 1 < n) {
    executor.throw_if_cancelled();
    if (chain_.empty()) chain_.push_back(0);
    const std::size_t chain_end = chain_.back();
    apply_pending_updates(distances.view(), chain_end);
    const T* end_distances = distances[chain_end];
    const std::size_t nearest =
        dispatch<FindNearestActive>(end_distances, std::as_const(inactive_mask_)[0], n);
    // A tie goes to the previous link, or the chain could cycle.
    if (chain_.size() == 1 || end_distances[nearest] < end_distances[chain_[chain_.size() - 2]]) {
      chain_.push_back(nearest);
      continue;
    }
    const std::size_t target = std::min(chain_end, chain_[chain_.size() - 2]);
    const std::size_t source = std::max(chain_end, chain_[chain_.size() - 2]);
    apply_pending_updates(distances.view(), chain_[chain_.size() - 2]);
    chain_.resize(chain_.size() - 2);
    const T merge_distance = distances[target][source];
    merges_.push_back(
        {target, source, linkage == Linkage::ward ? std::sqrt(merge_distance) : merge_distance});

    T* size = sizes_[0];
    dispatch<MergeRows>(linkage, MergeRows::ClusterRow<T>{distances[target], size[target]},
                        MergeRows::ClusterRow<T>{distances[source], size[source]}, merge_distance,
                        sizes_.const_view());
    size[target] += size[source];
    inactive_mask_[0][source] = distances[target][target] = infinity<T>;
    const auto is_merged = [&](const Union& existing) {
      return existing.row == target || existing.row == source;
    };
    unions_.erase(std::remove_if(unions_.begin(), unions_.end(), is_merged), unions_.end());
    unions_.push_back({target, merges_.size()});
    applied_counts_[target] = merges_.size();
    // Rounding can bring the union slightly closer to a cluster than both its parts were. The
    // chain's distances must keep decreasing, so it is unwound to before any such link.
    const auto first_invalid = std::adjacent_find(
        chain_.begin(), chain_.end(),
        [&](std::size_t a, std::size_t b) { return distances[target][a] < distances[a][b]; });
    if (first_invalid != chain_.end()) chain_.erase(first_invalid + 1, chain_.end());
  }
  sort_merges();
}

template <class T>
void Hierarchy<T>::sort_merges() {
  std::stable_sort(merges_.begin(), merges_.end(),
                   [](const Merge& a, const Merge& b) { return a.height < b.height; });
}

template <class T>
Dendrogram Hierarchy<T>::build_dendrogram() {
  const std::size_t n = merges_.size() + 1;
  groups_.reset(n);
  std::vector<std::int32_t> node(n);
  for (std::size_t i = 0; i < n; ++i) node[i] = -static_cast<std::int32_t>(i + 1);
  // Each cluster's leaves are a linked list, from its root to `last`.
  std::vector<std::size_t> next(n, n);
  std::vector<std::size_t> last(n);
  std::iota(last.begin(), last.end(), std::size_t{0});
  Dendrogram tree;
  for (const Merge& merge : merges_) {
    const auto [target, source] = groups_.join(merge);
    tree.left.push_back(node[target]);
    tree.right.push_back(node[source]);
    tree.heights.push_back(merge.height);
    node[target] = static_cast<std::int32_t>(tree.heights.size());
    next[last[target]] = source;
    last[target] = last[source];
  }
  for (std::size_t i = 0; i < n; i = next[i]) tree.order.push_back(static_cast<std::int32_t>(i));
  return tree;
}

template <class T>
bool Hierarchy<T>::cut(std::size_t k, Labels& labels) {
  const std::size_t n = merges_.size() + 1;
  if (k > n || (k > 1 && merges_[n - k].height == 0)) return false;
  groups_.reset(n);
  for (std::size_t m = 0; m < n - k; ++m) groups_.join(merges_[m]);
  labels.resize(n);
  std::int32_t next = 0;
  for (std::size_t i = 0; i < n; ++i) {
    const std::size_t root = groups_.find_root(i);
    labels[i] = root == i ? next++ : labels[root];
  }
  return true;
}

template class Hierarchy<float>;
template class Hierarchy<double>;

}  // namespace phenostrata
