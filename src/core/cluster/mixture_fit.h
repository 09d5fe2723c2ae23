// Fits a mixture by EM, with priors that keep it from collapsing on coarse scores.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"
#include "cluster/mixture_model.h"

namespace phenostrata {

// A table without missing values, and the statistics that the M-step averages.
struct MixtureData {
  MixtureFeatures features;
  // One row per subject: centred Gaussian features, their squares, the indicators, and a 1.
  Matrix<float> statistics;
  std::vector<double> centres, variance_floors, level_proportions;

  void load(const Table& table, Family family);
};

struct MixtureOptions {
  // The prior sample size that shrinks a component towards the pooled variance and level
  // proportions.
  double prior_size = 1;
  // EM stops when an iteration adds less than this to the mean log-likelihood.
  double tolerance = 1e-5;
  // With 0, the model only describes the starting labels.
  std::size_t max_iterations = 300;
};

class MixtureFit {
 public:
  // Starts from `labels`, all below k. Returns minus the log-likelihood.
  double fit(const MixtureData& data, const Labels& labels, std::size_t k,
             const MixtureOptions& options, const Executor& executor);

  [[nodiscard]] const MixtureModel& model() const { return model_; }
  [[nodiscard]] double cost() const { return cost_; }
  void copy_labels(Labels& out) const { assign_argmax_labels(memberships_.const_view(), out); }

 private:
  void add_statistics(const MixtureData& data, std::size_t first, std::size_t count);
  void maximise(const MixtureData& data, double prior_size);

  MixtureModel model_;
  MixtureScorer scorer_;
  Matrix<float> memberships_, partial_sums_;
  Matrix<double> sums_;
  double cost_ = 0;
};

// The maximum-likelihood fit, each start beginning from its own k-means clusters. Empty if the
// table, which has no missing values, has fewer than k distinct rows.
std::optional<MixtureModel> fit_best_mixture(const Table& table, Family family, std::size_t k,
                                             std::size_t start_count, Seed seed,
                                             const Executor& executor);

}  // namespace phenostrata
