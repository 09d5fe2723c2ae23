// PAM's BUILD phase, which adds the initial medoids greedily.
#include <algorithm>
#include <limits>

#include "base/accumulate.h"
#include "base/pack.h"
#include "cluster/pam.h"
#include "cluster/pam_kernels.h"

namespace phenostrata {
namespace {

// BUILD's first costs are large, and would leave too much rounding in updates.
constexpr std::size_t full_evaluation_count = 2;

template <class T>
struct AdditionCost {
  const T* nearest;

  template <class P>
  PHENOSTRATA_INLINE P operator()(std::size_t /*row*/, std::size_t subject,
                                  const P& distance) const {
    return min(distance - P(nearest[subject]), P(T{0}));
  }
};

// What AdditionCost's sums lose when a subject's nearest medoid comes closer.
struct UpdateAdditionCosts {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(const T* distances, T old_nearest, T new_nearest,
                                     View<T> changes) {
    using P = Pack<T, Bytes>;
    for (std::size_t i = 0; i < changes.cols; i += P::lanes) {
      const P distance = P::load(distances + i);
      (min(distance - new_nearest, P(T{0})) - min(distance - old_nearest, P(T{0})))
          .add_to(changes[0] + i);
    }
  }
};

}  // namespace

template <class T>
void Pam<T>::compute_addition_costs(const Executor& executor) {
  const std::size_t n = distances_.rows;
  changes_.reshape(1, n);
  executor.parallel_blocks(n, candidates_per_task, [&](std::size_t first, std::size_t count, auto) {
    accumulate<T>(AdditionCost<T>{build_nearest_[0]}, distances_.col_range(first, count),
                  changes_.view().col_range(first, count));
  });
}

// A new medoid takes few of the subjects, so only their distances are read again.
template <class T>
void Pam<T>::update_addition_costs(std::size_t medoid, const Executor& executor) {
  const std::size_t n = distances_.rows;
  const T* old_nearest = build_nearest_[0];
  const T* new_nearest = distances_[medoid];
  executor.parallel_blocks(n, candidates_per_task, [&](std::size_t first, std::size_t count, auto) {
    for (std::size_t i = 0; i < n; ++i) {
      if (new_nearest[i] >= old_nearest[i]) continue;
      dispatch<UpdateAdditionCosts>(distances_[i] + first, old_nearest[i], new_nearest[i],
                                    addition_costs_.view().col_range(first, count));
    }
  });
  changes_ = addition_costs_;
}

template <class T>
T Pam<T>::compute_addition_cost(std::size_t candidate) const {
  T change = 0;
  for (std::size_t i = 0; i < distances_.rows; ++i) {
    change += std::min(distances_[candidate][i] - build_nearest_[0][i], T{0});
  }
  return change;
}

// Incremental costs round differently from full sums, so those near the minimum are recomputed.
template <class T>
void Pam<T>::add_next_medoid(const Executor& executor) {
  const std::size_t n = distances_.rows;
  const bool is_incremental = max_update_error_ > 0;
  if (is_incremental) update_addition_costs(build_medoids_.back(), executor);
  if (!build_medoids_.empty()) {
    dispatch<UpdateNearest>(build_nearest_.view(), distances_[build_medoids_.back()]);
  }
  if (!is_incremental) compute_addition_costs(executor);
  const T minimum = find_min_change(build_medoids_, 0);
  dispatch<ListMoves>(*this, std::size_t{0},
                      minimum + compute_tie_tolerance(minimum) + 2 * max_update_error_);
  if (is_incremental && shortlist_.size() > 1) {
    for (Move& move : shortlist_) move.change = compute_addition_cost(move.candidate);
  }
  Move best = shortlist_.front();
  for (const Move& move : shortlist_) best = move.change <= best.change ? move : best;
  had_near_tie_ |= std::any_of(shortlist_.begin(), shortlist_.end(), [&](const Move& move) {
    return move.candidate != best.candidate &&
           move.change <= best.change + compute_tie_tolerance(minimum);
  });
  build_medoids_.push_back(best.candidate);
  if (!is_incremental && build_medoids_.size() >= full_evaluation_count &&
      n > candidates_per_task) {
    addition_costs_ = changes_;
    max_update_error_ = -2 * static_cast<T>(n) * std::numeric_limits<T>::epsilon() * minimum;
  }
}

template void Pam<float>::add_next_medoid(const Executor&);
template void Pam<double>::add_next_medoid(const Executor&);

}  // namespace phenostrata
