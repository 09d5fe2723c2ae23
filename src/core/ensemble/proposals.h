// Starts for correlated mixtures. Whitening shrinks a severity trait, so that starts on whitened
// components can divide the subjects across it.
#pragma once

#include <array>
#include <cstddef>

#include "base/executor.h"
#include "base/random.h"
#include "cluster/correlated_mixture.h"
#include "cluster/hierarchy.h"
#include "cluster/kmeans.h"
#include "cluster/subspace.h"

namespace phenostrata {

// The ranks of the two subspaces that are searched. Fewer subjects support fewer dimensions.
std::array<std::size_t, 2> choose_ranks(std::size_t subject_count, std::size_t max_k = 16);

class Proposals {
 public:
  // k-means on the components, on the whitened ones and on the first three of those. Then Ward's
  // tree on the first two of these views.
  static constexpr std::size_t start_count = 5;
  static constexpr std::size_t random_start_count = 3;

  void load(const Subspace& subspace, std::size_t rank, Covariance covariance,
            const Executor& executor);

  // Fits mixture() from one start. Returns minus the log-likelihood, or failed_cost with fewer than
  // k distinct subjects.
  double fit(std::size_t k, std::size_t start, Seed seed, const Executor& executor);

  [[nodiscard]] const Projection& projection() const { return projection_; }
  [[nodiscard]] const Labels& labels() const { return labels_; }
  [[nodiscard]] CorrelatedMixture& mixture() { return mixture_; }

 private:
  Projection projection_;
  MomentFeatures features_;
  std::array<DensePoints, random_start_count> views_;
  std::array<Hierarchy<float>, 2> trees_;
  Matrix<float> coordinates_, distances_;
  Restarts<KMeans> kmeans_;
  CorrelatedMixture mixture_;
  Labels labels_;
};

}  // namespace phenostrata
