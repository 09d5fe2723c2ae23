// The ensemble's clustering methods behind one interface. They are the exported algorithms.
#pragma once

#include <cstddef>
#include <vector>

#include "base/completions.h"
#include "base/executor.h"
#include "base/random.h"
#include "base/table.h"
#include "cluster/hierarchy.h"
#include "cluster/kmeans.h"
#include "cluster/mixture_fit.h"
#include "cluster/pam.h"
#include "ensemble/proposals.h"

namespace phenostrata {

enum class Method { kmeans, hclust, gmm, pam, lca, tied_gmm, full_gmm };

inline bool is_correlated(Method method) {
  return method == Method::tied_gmm || method == Method::full_gmm;
}

// Every method is run at every k. Results are laid out method by method.
struct MemberGrid {
  std::vector<Method> methods;
  std::vector<std::size_t> k_values;
  Linkage linkage = Linkage::ward;
  std::size_t start_count = 10;

  [[nodiscard]] std::size_t size() const { return methods.size() * k_values.size(); }
};

struct Solution {
  Labels labels;
  bool has_failed = false;    // The table has too few distinct rows for this k.
  double cost = 0;            // For a mixture, minus its log-likelihood.
  CorrelatedMixture mixture;  // Of a correlated member.
  std::size_t rank = 0;
};

// A workspace that clusters one table after another.
class Members {
 public:
  // The table has no missing values. A method's solutions do not depend on which others are in the
  // grid.
  void cluster(const Table& table, const MemberGrid& grid, Seed seed, const Executor& executor);

  [[nodiscard]] const std::vector<Solution>& solutions() const { return solutions_; }
  [[nodiscard]] const DensePoints& points() const { return points_; }

  // Labels other subjects by a correlated member's own model. A forest's splits follow the axes,
  // and cannot express a boundary that runs across a severity trait.
  void classify(Method method, std::size_t cell, const DensePoints& test_points, Labels& labels);

 private:
  void run_correlated(Method method, const MemberGrid& grid, Seed seed, const Executor& executor,
                      Solution* out);
  void run_kmeans(const MemberGrid& grid, Seed seed, const Executor& executor);
  void run_hclust(const MemberGrid& grid, const Executor& executor, Solution* out);
  void run_mixture(const Table& table, Family family, const MemberGrid& grid,
                   const Executor& executor, Solution* out);
  void run_pam(const Table& table, const MemberGrid& grid, const Executor& executor, Solution* out);

  std::vector<Solution> solutions_;
  std::vector<Solution> kmeans_solutions_;  // The mixtures start from these.
  DensePoints points_;
  Points<float> gower_points_;
  Matrix<float> distances_;
  Restarts<KMeans> kmeans_;
  Hierarchy<float> hierarchy_;
  MixtureData mixture_data_;
  MixtureFit mixture_;
  Pam<float> pam_;
  Subspace subspace_;
  Proposals proposals_;
  Matrix<float> components_;
  MomentFeatures moments_;
};

struct RowSet {
  std::size_t id;  // It keys the set's random streams.
  std::vector<std::size_t> rows;
};

// The solutions for each set of rows. Each set has its own draw of the missing values.
std::vector<std::vector<Solution>> cluster_sets(const Completions& source, const MemberGrid& grid,
                                                const std::vector<RowSet>& sets, Seed seed,
                                                const Executor& executor);

}  // namespace phenostrata
