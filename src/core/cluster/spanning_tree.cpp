#include "cluster/spanning_tree.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "base/pack.h"
#include "distance/pairwise.h"

namespace phenostrata {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr std::size_t rows_per_task = 64;

// For each subject, the first of its nearest earlier subjects in another group.
struct NearestEdges {
  std::vector<double> length, to;
};

// Relaxes the edges from `subject` to the later subjects, and returns the shortest of them.
struct RelaxEdges {
  template <int Bytes>
  PHENOSTRATA_INLINE static Merge run(const double* condensed, std::size_t subject,
                                      const std::vector<double>& groups,
                                      NearestEdges& edges_to_earlier) {
    using P = Pack<double, Bytes>;
    const std::size_t first = subject + 1;
    const std::size_t count = groups.size() - first;
    const double* distances = condensed + get_condensed_offset(subject, groups.size());
    const double* group = groups.data() + first;
    double* length = edges_to_earlier.length.data() + first;
    double* to = edges_to_earlier.to.data() + first;
    const P subject_group = groups[subject];
    const P from = static_cast<double>(subject);
    P index = P::make_lane_indices();
    P minimum = infinity;
    P best_index = 0.0;
    std::size_t i = 0;
    for (; i + P::lanes <= count; i += P::lanes, index += double{P::lanes}) {
      const P distance =
          if_equal(P::load(group + i), subject_group, P(infinity), P::load(distances + i));
      const P current_length = P::load(length + i);
      if_less(distance, current_length, from, P::load(to + i)).store(to + i);
      min(distance, current_length).store(length + i);
      best_index = if_less(distance, minimum, index, best_index);
      minimum = min(distance, minimum);
    }
    Merge best{subject, first + find_argmin(minimum, best_index), minimum.reduce_min()};
    for (; i < count; ++i) {
      if (group[i] == groups[subject]) continue;
      if (distances[i] < best.height) best = {subject, first + i, distances[i]};
      if (distances[i] >= length[i]) continue;
      length[i] = distances[i];
      to[i] = static_cast<double>(subject);
    }
    return best;
  }
};

// Ties go by the subjects, so that the tree does not depend on the workers.
void keep_shorter_edge(Merge& target, const Merge& other) {
  if (std::tie(other.height, other.left, other.right) <
      std::tie(target.height, target.left, target.right)) {
    target = other;
  }
}

}  // namespace

std::vector<Merge> build_spanning_tree(const double* condensed, std::size_t subject_count,
                                       const Executor& executor) {
  std::vector<Merge> edges;
  DisjointSets groups;
  groups.reset(subject_count);
  std::vector<double> roots(subject_count);
  std::vector<NearestEdges> to_earlier(executor.worker_count());
  std::vector<Merge> to_later(subject_count);
  std::vector<Merge> shortest;
  while (edges.size() + 1 < subject_count) {
    for (std::size_t i = 0; i < subject_count; ++i) {
      roots[i] = static_cast<double>(groups.find_root(i));
    }
    for (NearestEdges& edges_to_earlier : to_earlier) {
      edges_to_earlier.length.assign(subject_count, infinity);
      edges_to_earlier.to.assign(subject_count, 0);
    }
    executor.parallel_blocks(
        subject_count, rows_per_task, [&](std::size_t first, std::size_t count, auto worker) {
          for (std::size_t i = first; i < first + count; ++i) {
            to_later[i] = dispatch<RelaxEdges>(condensed, i, roots, to_earlier[worker]);
          }
        });
    shortest.assign(subject_count, {0, 0, infinity});
    for (std::size_t i = 0; i < subject_count; ++i) {
      Merge& group_edge = shortest[groups.find_root(i)];
      keep_shorter_edge(group_edge, to_later[i]);
      for (const NearestEdges& edges_to_earlier : to_earlier) {
        keep_shorter_edge(group_edge, {static_cast<std::size_t>(edges_to_earlier.to[i]), i,
                                       edges_to_earlier.length[i]});
      }
    }
    for (const Merge& edge : shortest) {
      const auto [target, source] = groups.join(edge);
      if (target != source) edges.push_back(edge);
    }
  }
  return edges;
}

}  // namespace phenostrata
