// PAM's SWAP phase, and the assignment of subjects to medoids.
#include "cluster/pam.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/pack.h"
#include "cluster/pam_kernels.h"
#include "cluster/restarts.h"

namespace phenostrata {
namespace {

template <class T>
constexpr T infinity = std::numeric_limits<T>::infinity();

// FastPAM1: one pass computes a candidate's swap cost against every medoid.
template <class T>
struct ComputeSwapCosts {
  // Few enough rows that the processor can stream all of them at once.
  static constexpr std::size_t subjects_per_pass = 32;

  struct Job {
    View<const T> distances;
    const std::size_t* members;
    const std::size_t* member_starts;
    const T* nearest;
    const T* second;
    View<T> changes;
    T* shared;
  };

  template <int Bytes>
  PHENOSTRATA_INLINE static void run(const Job& shared_job) {
    using P = Pack<T, Bytes>;
    constexpr std::size_t tile_packs = Bytes / 16;
    const Job job = shared_job;
    const std::size_t cols = get_padded_size(job.changes.cols);
    for (std::size_t slot = 0; slot < job.changes.rows; ++slot) {
      const std::size_t end = job.member_starts[slot + 1];
      for (std::size_t first = job.member_starts[slot]; first < end; first += subjects_per_pass) {
        const std::size_t last = std::min(end, first + subjects_per_pass);
        std::size_t col = 0;
        for (; col + tile_packs * P::lanes <= cols; col += tile_packs * P::lanes) {
          compute_strip<Bytes, tile_packs>(job, slot, first, last, col);
        }
        for (; col < cols; col += P::lanes) compute_strip<Bytes, 1>(job, slot, first, last, col);
      }
    }
    for (std::size_t slot = 0; slot < job.changes.rows; ++slot) {
      for (std::size_t col = 0; col < cols; col += P::lanes) {
        P::load(job.shared + col).add_to(job.changes[slot] + col);
      }
    }
  }

  // Each subject's change in cost, if its medoid is retained and if it is removed.
  template <int Bytes, std::size_t TilePacks>
  PHENOSTRATA_INLINE static void compute_strip(const Job& job, std::size_t slot, std::size_t first,
                                               std::size_t last, std::size_t col) {
    using P = Pack<T, Bytes>;
    P change_if_retained[TilePacks];
    P change_if_removed[TilePacks];
    PHENOSTRATA_UNROLL
    for (std::size_t w = 0; w < TilePacks; ++w) change_if_retained[w] = change_if_removed[w] = T{0};
    for (std::size_t member = first; member < last; ++member) {
      const std::size_t subject = job.members[member];
      const P nearest_distance = job.nearest[subject];
      const P removal_loss = P(job.second[subject]) - nearest_distance;
      PHENOSTRATA_UNROLL
      for (std::size_t w = 0; w < TilePacks; ++w) {
        const P difference =
            P::load(job.distances[subject] + col + w * P::lanes) - nearest_distance;
        change_if_retained[w] += min(difference, P(T{0}));
        change_if_removed[w] += min(difference, removal_loss);
      }
    }
    PHENOSTRATA_UNROLL
    for (std::size_t w = 0; w < TilePacks; ++w) {
      change_if_retained[w].add_to(job.shared + col + w * P::lanes);
      (change_if_removed[w] - change_if_retained[w]).add_to(job.changes[slot] + col + w * P::lanes);
    }
  }
};

struct AssignSubjects {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static void run(View<const T> distances,
                                     const std::vector<std::size_t>& medoids, T distance_bound,
                                     T* nearest, T* second, T* slots) {
    using P = Pack<T, Bytes>;
    for (std::size_t i = 0; i < distances.cols; i += P::lanes) {
      P minimum = distance_bound;
      P next = distance_bound;
      P label = T{0};
      P slot = T{0};
      for (const std::size_t medoid : medoids) {
        const P distance = P::load(distances[medoid] + i);
        label = if_less(distance, minimum, slot, label);
        next = min(max(distance, minimum), next);
        minimum = min(distance, minimum);
        slot += T{1};
      }
      minimum.store(nearest + i);
      next.store(second + i);
      label.store(slots + i);
    }
  }
};

// The padding counts too.
struct FindMinimum {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static T run(View<const T> values) {
    using P = Pack<T, Bytes>;
    P minimum = infinity<T>;
    for (std::size_t row = 0; row < values.rows; ++row) {
      for (std::size_t i = 0; i < values.cols; i += P::lanes) {
        minimum = min(P::load(values[row] + i), minimum);
      }
    }
    return minimum.reduce_min();
  }
};

struct FindMaximum {
  template <int Bytes, class T>
  PHENOSTRATA_INLINE static T run(View<const T> distances) {
    using P = Pack<T, Bytes>;
    P max_distance = T{0};
    T tail = 0;
    for (std::size_t row = 0; row < distances.rows; ++row) {
      std::size_t i = row / P::lanes * P::lanes;
      for (; i + P::lanes <= distances.cols; i += P::lanes) {
        max_distance = max(P::load(distances[row] + i), max_distance);
      }
      for (; i < distances.cols; ++i) tail = std::max(tail, distances[row][i]);
    }
    return std::max(tail, max_distance.reduce_max());
  }
};

// Four running sums, as one would make each addition wait for the last.
template <class T>
double sum_values(const T* values, std::size_t count) {
  double sums[4] = {};
  std::size_t i = 0;
  for (; i + 4 <= count; i += 4) {
    PHENOSTRATA_UNROLL
    for (std::size_t lane = 0; lane < 4; ++lane) sums[lane] += values[i + lane];
  }
  return std::accumulate(values + i, values + count, (sums[0] + sums[1]) + (sums[2] + sums[3]));
}

}  // namespace

template <class T>
void Pam<T>::attach(View<const T> distances) {
  attach(distances, dispatch<FindMaximum>(distances), 0);
}

template <class T>
void Pam<T>::attach(View<const T> distances, T max_distance, T error) {
  distances_ = distances;
  // cluster::pam() uses this bound, and its rounding decides ties for the first medoid.
  distance_bound_ = max_distance * T(1.1) + 1;
  error_ = error;
  had_near_tie_ = false;
  build_medoids_.clear();
  max_update_error_ = 0;
  build_nearest_.assign(1, distances.rows, distance_bound_);
  for (Matrix<T>* row : {&nearest_, &second_, &slots_}) row->reshape(1, distances.rows);
}

// How far apart two sums over the subjects, each about `sum`, can be although they should tie.
template <class T>
T Pam<T>::compute_tie_tolerance(T sum) const {
  const auto n = static_cast<T>(distances_.rows);
  return 2 * std::sqrt(n) * std::numeric_limits<T>::epsilon() * std::abs(sum) + n * error_;
}

template <class T>
bool Pam<T>::had_near_tie() const {
  bool is_near_tie = had_near_tie_;
  for (std::size_t i = 0; i < distances_.rows; ++i) {
    is_near_tie |= second_[0][i] - nearest_[0][i] <= 2 * error_;
  }
  return is_near_tie;
}

// Skips the padding and the subjects in `excluded`. The first column is subject `first`.
template <class T>
T Pam<T>::find_min_change(const std::vector<std::size_t>& excluded, std::size_t first) {
  const std::size_t count = changes_.cols();
  for (std::size_t slot = 0; slot < changes_.rows(); ++slot) {
    std::fill(changes_[slot] + count, changes_[slot] + get_padded_size(count), infinity<T>);
    for (const std::size_t subject : excluded) {
      if (subject - first < count) changes_[slot][subject - first] = infinity<T>;
    }
  }
  return dispatch<FindMinimum>(changes_.const_view());
}

template <class T>
void Pam<T>::assign_subjects() {
  const std::size_t n = distances_.rows;
  std::sort(medoids_.begin(), medoids_.end());
  dispatch<AssignSubjects>(distances_, medoids_, distance_bound_, nearest_[0], second_[0],
                           slots_[0]);
  labels_.resize(n);
  member_starts_.assign(medoids_.size() + 2, 0);
  for (std::size_t i = 0; i < n; ++i) {
    labels_[i] = static_cast<std::int32_t>(slots_[0][i]);
    ++member_starts_[static_cast<std::size_t>(labels_[i]) + 2];
  }
  std::partial_sum(member_starts_.begin(), member_starts_.end(), member_starts_.begin());
  members_.resize(n);
  for (std::size_t i = 0; i < n; ++i) {
    members_[member_starts_[static_cast<std::size_t>(labels_[i]) + 1]++] = i;
  }
  cost_ = sum_values(nearest_[0], n);
}

// Every medoid is its own nearest, unless two are identical.
template <class T>
bool Pam<T>::has_distinct_medoids() const {
  return std::all_of(medoids_.begin(), medoids_.end(), [&](std::size_t medoid) {
    return medoids_[static_cast<std::size_t>(labels_[medoid])] == medoid;
  });
}

template <class T>
void Pam<T>::compute_swap_costs(std::size_t first, std::size_t count, const Executor& executor) {
  changes_.assign(medoids_.size(), count);
  shared_changes_.assign(1, count);
  executor.parallel_blocks(
      count, candidates_per_task, [&](std::size_t offset, std::size_t size, auto) {
        dispatch<ComputeSwapCosts<T>>(typename ComputeSwapCosts<T>::Job{
            distances_.col_range(first + offset, size), members_.data(), member_starts_.data(),
            nearest_[0], second_[0], changes_.view().col_range(offset, size),
            shared_changes_[0] + offset});
      });
}

template <class T>
T Pam<T>::compute_swap_cost(std::size_t candidate, std::size_t slot) const {
  const T* to_candidate = distances_[candidate];
  const T* to_medoid = distances_[medoids_[slot]];
  const T* nearest = nearest_[0];
  T change = 0;
  for (std::size_t i = 0; i < distances_.rows; ++i) {
    const T fallback = to_medoid[i] == nearest[i] ? second_[0][i] : nearest[i];
    change += std::min(fallback, to_candidate[i]) - nearest[i];
  }
  return change;
}

// FastPAM1 rounds differently from the original sum. So where that could matter, the swaps within
// rounding of the best are recomputed with that sum, and the first minimum is chosen.
template <class T>
bool Pam<T>::make_best_swap(std::size_t first) {
  const auto rounding_error = static_cast<T>(std::numeric_limits<T>::epsilon() * cost_);
  const T tie_tolerance = compute_tie_tolerance(static_cast<T>(cost_));
  const T minimum = find_min_change(medoids_, first);
  had_near_tie_ |= std::abs(minimum) <= tie_tolerance;
  if (!(minimum < 0)) return false;
  const T window = std::max(256 * rounding_error, tie_tolerance);
  dispatch<ListMoves>(*this, first, std::min(minimum + window, T{0}));
  Move best = shortlist_.front();
  if (shortlist_.size() > 1 || minimum > -window) {
    std::size_t tie_count = 0;
    best.change = 0;
    for (Move move : shortlist_) {
      tie_count += static_cast<std::size_t>(move.change <= minimum + tie_tolerance);
      move.change = compute_swap_cost(move.candidate, move.slot);
      if (move.change < best.change) best = move;
    }
    had_near_tie_ |= tie_count > 1;
  }
  if (!(best.change < -16 * rounding_error)) return false;
  const double cost_before = cost_;
  medoids_[best.slot] = best.candidate;
  assign_subjects();
  return cost_ < cost_before;
}

template <class T>
bool Pam<T>::swap_until_converged(const Executor& executor) {
  assign_subjects();
  for (bool has_improved = medoids_.size() > 1; has_improved;) {
    compute_swap_costs(0, distances_.rows, executor);
    has_improved = make_best_swap(0);
  }
  return has_distinct_medoids();
}

template <class T>
bool Pam<T>::fit_classic(std::size_t k, const Executor& executor) {
  if (k > distances_.rows) return false;
  while (build_medoids_.size() < k) add_next_medoid(executor);
  medoids_.assign(build_medoids_.begin(), build_medoids_.begin() + static_cast<std::ptrdiff_t>(k));
  return swap_until_converged(executor);
}

template <class T>
bool Pam<T>::fit_from(const std::vector<std::size_t>& start, const Executor& executor) {
  medoids_ = start;
  return swap_until_converged(executor);
}

template <class T>
bool Pam<T>::fit_eager(std::size_t k, Seed seed, const Executor& executor) {
  const std::size_t n = distances_.rows;
  Random random(seed);
  medoids_.clear();
  nearest_.assign(1, n, distance_bound_);
  while (medoids_.size() < k) {
    medoids_.push_back(random.draw_weighted_index(nearest_[0], n));
    dispatch<UpdateNearest>(nearest_.view(), distances_[medoids_.back()]);
  }
  assign_subjects();
  for (std::size_t first = 0, unimproved_count = 0; unimproved_count < n;) {
    const std::size_t count = std::min(candidates_per_task, n - first);
    compute_swap_costs(first, count, executor);
    unimproved_count = make_best_swap(first) ? 0 : unimproved_count + count;
    first = (first + count) % n;
  }
  return has_distinct_medoids();
}

bool fit_best_eager_pam(Pam<float>& pam, std::size_t k, std::size_t start_count, Seed seed,
                        const Executor& executor) {
  Restarts<Pam<float>> restarts;
  const auto* best =
      restarts.run_starts(start_count, executor, [&](Pam<float>& trial, std::size_t start) {
        trial = pam;
        const bool is_found =
            trial.fit_eager(k, seed.child("start", start), executor.make_nested());
        return is_found ? trial.cost() : failed_cost;
      });
  if (best != nullptr) pam = *best;
  return best != nullptr;
}

template class Pam<float>;
template class Pam<double>;

}  // namespace phenostrata
