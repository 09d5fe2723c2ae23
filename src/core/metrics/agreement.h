// Agreement between two labellings of the same subjects. A subject unlabelled in either is skipped.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/table.h"

namespace phenostrata {

// The cells of a cross-table that are not empty, so that memory is linear in the subjects.
class Contingency {
 public:
  void count(const Labels& x, const Labels& y);
  void set_counts(View<const double> counts);

  // Hubert and Arabie (1985), equation 5. Equal partitions score 1, the trivial ones included.
  [[nodiscard]] double compute_adjusted_rand() const;

  // The proportion of subjects whose y is the mode for their x.
  [[nodiscard]] double compute_purity() const;

  // Cohen (1968). The labels index `positions`, and disagreement costs |difference|^power.
  [[nodiscard]] double compute_weighted_kappa(const std::vector<double>& positions,
                                              int power) const;

 private:
  struct Cell {
    std::size_t x, y;
    double count;
  };
  void reset(std::size_t x_label_count, std::size_t y_label_count);
  void add(const Cell& cell);

  std::vector<Cell> cells_;
  std::vector<double> x_totals_, y_totals_;
  std::vector<std::uint64_t> scratch_;
  double total_ = 0;
};

}  // namespace phenostrata
