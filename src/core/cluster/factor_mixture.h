// A mixture whose components share factor loadings: x = mean + loadings' f + e, where f is standard
// normal and e has independent entries. So features can correlate within a component.
#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/table.h"

namespace phenostrata {

struct FactorMixture {
  std::vector<double> proportions;
  Matrix<double> means, variances;  // One row per component. The variances are those of e.
  Matrix<double> loadings;          // One row per factor.
};

// Log-densities with the missing values integrated out. A subject's result depends on no other.
class FactorScorer {
 public:
  void prepare(const FactorMixture& model, std::size_t component);
  // `cells` has one column per subject, and NaN for a missing value.
  void score(View<const double> cells);

  // After score(), for each subject.
  [[nodiscard]] const std::vector<double>& log_densities() const { return log_densities_; }
  [[nodiscard]] const std::vector<double>& squared_distances() const { return distances_; }
  [[nodiscard]] View<const double> residuals() const { return residuals_.const_view(); }
  // For complete subjects: the factors' posterior means, and the whitener of their precision.
  [[nodiscard]] View<const double> factors() const { return factors_.const_view(); }
  [[nodiscard]] const Matrix<double>& factor_whitener() const { return complete_whitener_; }

 private:
  double factorise(View<const double> sums, std::size_t subject, Matrix<double>& whitener);

  std::vector<double> mean_, precisions_, log_densities_, distances_, projection_;
  Matrix<double> weighted_loadings_;  // Over the variances.
  Matrix<double>
      cell_terms_;  // What an observed cell adds: the factors' precision, and a constant.
  Matrix<double> residuals_, is_observed_, sums_, factors_, precision_, whitener_;
  Matrix<double> complete_whitener_;
  double complete_constant_ = 0;
};

struct FactorMemberships {
  Matrix<double> probabilities;  // One row per component.
  Labels labels;
  // The squared Mahalanobis distance from the subject's own component, standardised as chi-square.
  std::vector<double> surprisal;
};

// `load(first, cells)` writes the subjects from `first`, one a column. Threads may call it at once.
// The log-odds are divided by `temperature`, which changes no label.
FactorMemberships predict_factor_mixture(
    const FactorMixture& model, double temperature, std::size_t subject_count,
    const Executor& executor, const std::function<void(std::size_t, View<double>)>& load);

// Turns one subject's joint log-densities into probabilities. Returns their log-likelihood.
double normalise_column(View<double> log_densities, std::size_t subject, double temperature);

}  // namespace phenostrata
