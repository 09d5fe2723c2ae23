#include "ensemble/continuum.h"

#include <cmath>
#include <optional>

#include "cluster/kmeans.h"
#include "ensemble/copula.h"
#include "ensemble/curve.h"

namespace phenostrata {
namespace {
constexpr std::size_t kmeans_start_count = 5;
// Below this fraction of the total, what is left within the clusters is rounding error.
constexpr double min_within_ratio = 1e-9;
}  // namespace

Matrix<double> compute_null_compactness(const Table& table, NullModel model,
                                        const std::vector<std::size_t>& k_values,
                                        const std::vector<std::size_t>& cohorts, Seed seed,
                                        const Executor& executor) {
  struct Workspace {
    Copula::Workspace copula;
    DensePoints points;
    Restarts<KMeans> kmeans;
  };
  executor.expect_steps(cohorts.size());
  std::optional<Copula> copula;
  std::optional<CurvedContinuum> curve;
  if (model == NullModel::curved) {
    curve.emplace(table, seed.child("curve"), executor);
  } else {
    const auto shape = model == NullModel::gaussian ? TraitShape::gaussian : TraitShape::observed;
    copula.emplace(table, shape, seed.child("copula"), executor);
  }
  const Executor inner_executor = executor.make_nested();
  std::vector<Workspace> workspaces(executor.worker_count());
  Matrix<double> compactness(cohorts.size(), k_values.size());
  executor.parallel_for(cohorts.size(), [&](std::size_t row, std::size_t worker) {
    const std::size_t cohort = cohorts[row];
    Workspace& workspace = workspaces[worker];
    const Seed key = seed.child("cohort", cohort);
    if (cohort > 0 && copula) copula->draw(key.child("draw"), workspace.copula);
    if (cohort > 0 && curve) curve->draw(key.child("draw"), workspace.copula.table);
    workspace.points.load(cohort > 0 ? workspace.copula.table.table() : table);
    const auto compute_within = [&](std::size_t k, std::size_t start_count) {
      const KMeans* best = fit_best_kmeans(workspace.points, k, start_count, key.child("k", k),
                                           inner_executor, workspace.kmeans);
      return best == nullptr ? 0 : best->cost();
    };
    const double total = compute_within(1, 1);
    for (std::size_t i = 0; i < k_values.size(); ++i) {
      compactness[row][i] = std::log(
          std::max(min_within_ratio, compute_within(k_values[i], kmeans_start_count) / total));
    }
    executor.finish_step();
  });
  return compactness;
}

}  // namespace phenostrata
