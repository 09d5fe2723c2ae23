// Fits a factor mixture to a table without missing values, by EM from given labels.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/table.h"
#include "cluster/factor_mixture.h"

namespace phenostrata {

struct FactorStructure {
  std::size_t rank = 0;
  bool has_varying_variances = false;  // Between components. A discrete column's never vary.
};

class FactorMixtureFit {
 public:
  // `cells` has one column per subject and a padding of 0, and must outlive the fit. `noise` is
  // each column's variance inside its levels, and 0 for a continuous one.
  FactorMixtureFit(View<const double> cells, std::vector<double> noise, FactorStructure structure);

  // The model of these classes, all below k.
  void fit_to_labels(const Labels& labels, std::size_t k, const Executor& executor);
  // Lets the memberships move too, from the described classes.
  void refine(std::size_t max_iterations, const Executor& executor);

  [[nodiscard]] const FactorMixture& model() const { return model_; }
  // One row per component, and one column per subject.
  [[nodiscard]] const Matrix<double>& joint_log_densities() const { return joint_; }
  [[nodiscard]] double compute_log_likelihood() const;
  [[nodiscard]] double count_parameters() const;

 private:
  void update_means();
  void initialise_loadings(const Labels& labels, const Executor& executor);
  void run_e_step();
  void maximise_covariances();

  View<const double> cells_;
  std::vector<double> noise_;
  FactorStructure structure_;
  FactorMixture model_;
  FactorScorer scorer_;
  std::vector<double> sizes_;
  Matrix<double> memberships_, joint_, weighted_;
  // By component: sums of f f', of f times the residual, and of the residual's square.
  std::vector<Matrix<double>> factor_moments_, cross_moments_;
  Matrix<double> squares_;
};

}  // namespace phenostrata
