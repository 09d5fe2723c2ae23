// Mixtures whose features are independent within a component, and the memberships they imply.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/table.h"

namespace phenostrata {

enum class Family {
  gaussian,     // Every feature is Gaussian, and so is each indicator of a nominal one.
  latent_class  // Continuous features are Gaussian, and the others multinomial.
};

// A table as the mixture sees it. Each matrix has one column per subject.
struct MixtureFeatures {
  Matrix<float> gaussian;    // Scaled to 0-1, with NaN for a missing value.
  Matrix<float> indicators;  // One row per level, all 0 for a missing value.
  // A feature's weight is the power on its likelihood.
  std::vector<float> gaussian_weights, indicator_weights;
  std::vector<double> resolutions;  // The smallest step that each Gaussian feature takes.

  void load(const Table& table, Family family);
  [[nodiscard]] std::size_t size() const { return gaussian.cols(); }
};

// One row per component.
struct MixtureModel {
  std::vector<double> proportions;
  Matrix<double> means, variances, probabilities;

  [[nodiscard]] std::size_t component_count() const { return proportions.size(); }
};

// The E-step. A missing value is integrated out, which here means that its feature is left out.
class MixtureScorer {
 public:
  void prepare(const MixtureModel& model, const MixtureFeatures& features);

  // Sets out[c][i] to subject (`first` + i)'s membership, and returns their log-likelihood.
  double compute_memberships(const MixtureFeatures& features, std::size_t first,
                             View<float> out) const;

 private:
  Matrix<float> means_, half_precisions_, log_normalisers_, log_probabilities_;
  std::vector<float> log_proportions_;
};

struct Memberships {
  Matrix<float> probabilities;  // One row per component.
  double log_likelihood = 0;
};

Memberships predict_mixture(const MixtureModel& model, Family family, const Table& table,
                            const Executor& executor);

// Turns log-densities, one row per component, into memberships. Returns the log-likelihood.
double normalise_memberships(View<float> log_densities, const float* log_proportions);

// The first row that holds each column's largest value.
void assign_argmax_labels(View<const float> memberships, Labels& labels);

}  // namespace phenostrata
