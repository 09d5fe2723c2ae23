// Gaussian mixtures with full covariance matrices, in a subspace of low rank.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/table.h"
#include "cluster/subspace.h"

namespace phenostrata {

enum class Covariance {
  tied,    // One for all components. It absorbs a severity trait that they share.
  varying  // One for each, shrunk towards the tied one.
};

// What EM averages, for a set of subjects: a 1, the components, and for Covariance::varying their
// products. A log-density is linear in these.
struct MomentFeatures {
  Matrix<float> values;    // One column per subject, with a padding of 0.
  Matrix<double> scatter;  // The components' sums of products.
  Covariance covariance = Covariance::tied;

  void load(View<const float> components, Covariance structure);
  [[nodiscard]] std::size_t rank() const { return scatter.rows(); }
};

class CorrelatedMixture {
 public:
  // Starts from `labels`, all below k, and returns the log-likelihood. With `max_iterations` 0 it
  // only describes them.
  double fit(const MomentFeatures& features, View<const double> noise, const Labels& labels,
             std::size_t k, std::size_t max_iterations, const Executor& executor);

  // The most probable component of each subject, who need not be one of those fitted.
  void classify(const MomentFeatures& features, Labels& labels);

 private:
  void maximise(const MomentFeatures& features, View<const double> noise);
  void set_log_density(std::size_t component, const double* mean, double log_determinant);
  void set_quadratic_terms(std::size_t component);
  double compute_memberships(const MomentFeatures& features);

  Matrix<float> coefficients_, memberships_, sums_;
  Matrix<double> means_, pooled_, covariance_, whitener_, precision_;
  std::vector<float> log_proportions_;
  std::vector<double> solution_;
  double shared_log_density_ = 0;  // Under Covariance::tied: the quadratic terms, summed.
};

}  // namespace phenostrata
