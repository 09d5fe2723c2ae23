// A continuum that looks like the cohort: a copula with its margins and correlations.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"
#include "ensemble/traits.h"

namespace phenostrata {

enum class TraitShape {
  gaussian,  // The Gaussian copula.
  observed   // The leading traits are as skewed or flat as the cohort's, but are unimodal.
};

class Copula {
 public:
  struct WhiteningWorkspace {
    Matrix<double> centred, scatter, whitener, whitened;
  };
  struct Workspace {
    Matrix<float> noise, latent;
    WhiteningWorkspace whitening;
    std::vector<std::size_t> order;
    std::vector<std::uint32_t> bins, next_rank;
    TableBuffer table;
  };

  // `table` has no missing values, and must outlive the copula.
  Copula(const Table& table, TraitShape shape, Seed seed, const Executor& executor);

  // Leaves in `workspace.table` a cohort in which each column holds exactly the observed values.
  void draw(Seed seed, Workspace& workspace) const;

 private:
  void order_nominal_levels(const Executor& executor);
  void set_latent(const Matrix<double>& correlations);
  [[nodiscard]] double get_numeric_score(std::size_t col, double cell) const;
  // One row per column of the table, with nominal levels replaced by their `level_scores_`.
  [[nodiscard]] Matrix<double> standardise_table(const Table& table) const;
  void add_trait_scores(Random& random, Workspace& workspace) const;

  const Table* observed_;
  std::vector<std::vector<double>> level_scores_;  // Empty unless the column is nominal.
  Matrix<double> margins_;                         // Each column's values, in order.
  Matrix<float> root_;                             // Of the latent correlations.
  Traits traits_;                                  // None if they are Gaussian.
  Matrix<double> mixing_;  // How much of each trait each leading latent axis holds.
};

}  // namespace phenostrata
