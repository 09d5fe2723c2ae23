// Partitioning around medoids, on a square matrix of distances.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"

namespace phenostrata {

template <class T>
class Pam {
 public:
  // Begins work on new distances, which must outlive the fits.
  void attach(View<const T> distances);
  // The same, where the largest is known already and each may be up to `error` from its true value.
  void attach(View<const T> distances, T max_distance, T error);

  // Kaufman and Rousseeuw's BUILD, then the best SWAP until none helps. It follows cluster::pam()
  // step for step, ties included. Returns false if there are fewer than k distinct subjects.
  bool fit_classic(std::size_t k, const Executor& executor);

  // SWAP alone, from the distinct subjects `start`.
  bool fit_from(const std::vector<std::size_t>& start, const Executor& executor);

  // FasterPAM (Schubert and Rousseeuw 2021): a sampled start, and swaps made as they are found.
  bool fit_eager(std::size_t k, Seed seed, const Executor& executor);

  // In ascending order. A subject who ties between medoids belongs to the first.
  [[nodiscard]] const std::vector<std::size_t>& medoids() const { return medoids_; }
  [[nodiscard]] const Labels& labels() const { return labels_; }
  [[nodiscard]] double cost() const { return cost_; }
  // Whether rounding or the distances' error could have decided a step since attach(), or a label.
  [[nodiscard]] bool had_near_tie() const;

 private:
  friend struct ListMoves;

  // The candidate becomes a medoid, in a SWAP in place of the one in `slot`.
  struct Move {
    T change;
    std::size_t candidate, slot;
  };

  void compute_addition_costs(const Executor& executor);
  void update_addition_costs(std::size_t medoid, const Executor& executor);
  [[nodiscard]] T compute_addition_cost(std::size_t candidate) const;
  void add_next_medoid(const Executor& executor);
  void assign_subjects();
  [[nodiscard]] bool has_distinct_medoids() const;
  bool swap_until_converged(const Executor& executor);
  void compute_swap_costs(std::size_t first, std::size_t count, const Executor& executor);
  T find_min_change(const std::vector<std::size_t>& excluded, std::size_t first);
  [[nodiscard]] T compute_tie_tolerance(T sum) const;
  [[nodiscard]] T compute_swap_cost(std::size_t candidate, std::size_t slot) const;
  bool make_best_swap(std::size_t first);

  View<const T> distances_;
  T distance_bound_ = 0;  // More than any distance.
  T error_ = 0;
  bool had_near_tie_ = false;
  std::vector<std::size_t> build_medoids_;  // BUILD's choices so far, which every k shares.
  std::vector<std::size_t> medoids_;
  Labels labels_;
  Matrix<T> build_nearest_, nearest_, second_, slots_;  // Each is one row.
  std::vector<std::size_t> members_, member_starts_;    // The subjects, cluster by cluster.
  Matrix<T> changes_;  // The change in cost, with a row for each slot and a column per candidate.
  Matrix<T> shared_changes_;
  Matrix<T> addition_costs_;  // BUILD's changes, one row. Each may be `max_update_error_` from a
                              // full sum.
  T max_update_error_ = 0;
  std::vector<Move> shortlist_;
  double cost_ = 0;
};

// Leaves `pam`, which is attached, as the best of several eager fits. False if all of them failed.
bool fit_best_eager_pam(Pam<float>& pam, std::size_t k, std::size_t start_count, Seed seed,
                        const Executor& executor);

}  // namespace phenostrata
