#include "ensemble/candidates.h"

#include <algorithm>
#include <cmath>

#include "cluster/mixture_fit.h"
#include "ensemble/proposals.h"
#include "ensemble/separation.h"
#include "metrics/agreement.h"

namespace phenostrata {

CandidateFits fit_candidates(const Table& table, std::size_t max_k, std::size_t min_size,
                             std::vector<Labels>& partitions, const Executor& executor) {
  struct Workspace {
    Separation separation;
    CorrelatedMixture correlated;
    MixtureFit diagonal;
  };
  CandidateFits fits{Matrix<double>(3, partitions.size()), choose_ranks(table.rows, max_k)};
  Subspace subspace;
  subspace.fit(table, fits.ranks[1], executor);
  std::array<MomentFeatures, 2> moments;
  for (std::size_t model = 0; model < moments.size(); ++model) {
    moments[model].load(subspace.get_projection(fits.ranks[model]).components,
                        model == 0 ? Covariance::tied : Covariance::varying);
    fits.ranks[model] = moments[model].rank();
  }
  MixtureData data;
  data.load(table, Family::gaussian);
  MixtureOptions options;
  options.max_iterations = 0;
  const Executor inner_executor = executor.make_nested();
  std::vector<Workspace> workspaces(executor.worker_count());
  executor.parallel_for(partitions.size(), [&](std::size_t index, std::size_t worker) {
    auto& [separation, correlated, diagonal] = workspaces[worker];
    separation.measure(subspace.get_projection(fits.ranks[0]), partitions[index]);
    separation.absorb_small_clusters(min_size);
    const Labels& labels = partitions[index] = separation.labels();
    const std::size_t k = separation.cluster_count();
    for (std::size_t model = 0; model < moments.size(); ++model) {
      fits.log_likelihoods[model][index] =
          correlated.fit(moments[model], subspace.get_projection(fits.ranks[model]).noise, labels,
                         k, 0, inner_executor);
    }
    fits.log_likelihoods[2][index] = -diagonal.fit(data, labels, k, options, inner_executor);
  });
  return fits;
}

Matrix<double> measure_candidates(const std::vector<const Table*>& views, std::size_t max_k,
                                  const std::vector<Labels>& partitions, const Executor& executor) {
  const std::size_t rank = choose_ranks(views[0]->rows, max_k)[1];
  std::vector<Subspace> subspaces(views.size());
  executor.parallel_for(views.size(), [&](std::size_t view, std::size_t /*worker*/) {
    subspaces[view].fit(*views[view], rank, executor.make_nested());
  });
  Matrix<double> measures(2, partitions.size(), missing_value<double>);
  std::vector<std::vector<Separation>> workspaces(executor.worker_count(),
                                                  std::vector<Separation>(views.size()));
  executor.parallel_for(partitions.size(), [&](std::size_t index, std::size_t worker) {
    std::vector<Separation>& separations = workspaces[worker];
    for (std::size_t view = 0; view < views.size(); ++view) {
      separations[view].measure(subspaces[view].get_projection(rank), partitions[index]);
    }
    const std::size_t k = separations[0].cluster_count();
    for (std::size_t second = 1; second < k; ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        double distance = 0;
        double z = untestable_z;
        for (const Separation& separation : separations) {
          distance = std::max(distance, separation.get_pair(first, second).distance);
          z = std::max(z, separation.get_pair(first, second).trough.z);
        }
        measures[0][index] = std::fmin(measures[0][index], distance);
        measures[1][index] = std::fmin(measures[1][index], z);
      }
    }
  });
  return measures;
}

Matrix<double> compare_candidates(const std::vector<Labels>& partitions, const Executor& executor) {
  Matrix<double> indices(partitions.size(), partitions.size(), 1);
  std::vector<Contingency> tables(executor.worker_count());
  executor.parallel_for(partitions.size(), [&](std::size_t second, std::size_t worker) {
    for (std::size_t first = 0; first < second; ++first) {
      tables[worker].count(partitions[first], partitions[second]);
      indices[first][second] = indices[second][first] = tables[worker].compute_adjusted_rand();
    }
  });
  return indices;
}

}  // namespace phenostrata
