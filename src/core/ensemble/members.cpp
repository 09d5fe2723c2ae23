#include "ensemble/members.h"

#include <algorithm>

#include "distance/pairwise.h"

namespace phenostrata {
namespace {

// A member needs only its labels, so EM stops sooner than for cluster_gmm().
constexpr MixtureOptions member_mixture{1, 1e-3, 100};

bool needs_kmeans(Method method) {
  return method == Method::kmeans || method == Method::gmm || method == Method::lca;
}

Covariance get_covariance(Method method) {
  return method == Method::tied_gmm ? Covariance::tied : Covariance::varying;
}

}  // namespace

void Members::cluster(const Table& table, const MemberGrid& grid, Seed seed,
                      const Executor& executor) {
  solutions_.resize(grid.size());
  points_.load(table);
  if (std::any_of(grid.methods.begin(), grid.methods.end(), needs_kmeans)) {
    run_kmeans(grid, seed, executor);
  }
  if (std::any_of(grid.methods.begin(), grid.methods.end(), is_correlated)) {
    subspace_.fit(points_.by_feature(), *table.schema, choose_ranks(table.rows)[1], executor);
  }
  Solution* out = solutions_.data();
  for (const Method method : grid.methods) {
    switch (method) {
      case Method::kmeans:
        std::copy(kmeans_solutions_.begin(), kmeans_solutions_.end(), out);
        break;
      case Method::hclust:
        run_hclust(grid, executor, out);
        break;
      case Method::gmm:
        run_mixture(table, Family::gaussian, grid, executor, out);
        break;
      case Method::lca:
        run_mixture(table, Family::latent_class, grid, executor, out);
        break;
      case Method::pam:
        run_pam(table, grid, executor, out);
        break;
      case Method::tied_gmm:
      case Method::full_gmm:
        run_correlated(method, grid, seed, executor, out);
        break;
    }
    out += grid.k_values.size();
  }
}

void Members::run_kmeans(const MemberGrid& grid, Seed seed, const Executor& executor) {
  kmeans_solutions_.resize(grid.k_values.size());
  Solution* out = kmeans_solutions_.data();
  for (const std::size_t k : grid.k_values) {
    const KMeans* best =
        fit_best_kmeans(points_, k, grid.start_count, seed.child("k", k), executor, kmeans_);
    out->has_failed = best == nullptr;
    if (best != nullptr) best->copy_labels(out->labels);
    ++out;
  }
}

void Members::run_hclust(const MemberGrid& grid, const Executor& executor, Solution* out) {
  hierarchy_.build(points_.points, grid.linkage, executor, distances_);
  for (const std::size_t k : grid.k_values) {
    out->has_failed = !hierarchy_.cut(k, out->labels);
    ++out;
  }
}

void Members::run_mixture(const Table& table, Family family, const MemberGrid& grid,
                          const Executor& executor, Solution* out) {
  mixture_data_.load(table, family);
  for (std::size_t i = 0; i < grid.k_values.size(); ++i) {
    const Solution& start = kmeans_solutions_[i];
    out[i].has_failed = start.has_failed;
    if (start.has_failed) continue;
    out[i].cost =
        mixture_.fit(mixture_data_, start.labels, grid.k_values[i], member_mixture, executor);
    mixture_.copy_labels(out[i].labels);
  }
}

void Members::run_pam(const Table& table, const MemberGrid& grid, const Executor& executor,
                      Solution* out) {
  gower_points_.load(table, Metric::gower_sum);
  compute_distance_matrix(gower_points_, executor, distances_);
  pam_.attach(distances_.const_view());
  for (const std::size_t k : grid.k_values) {
    out->has_failed = !pam_.fit_classic(k, executor);
    out->labels = pam_.labels();
    ++out;
  }
}

void Members::run_correlated(Method method, const MemberGrid& grid, Seed seed,
                             const Executor& executor, Solution* out) {
  const auto ranks = choose_ranks(points_.size());
  proposals_.load(subspace_, ranks[method == Method::tied_gmm ? 0 : 1], get_covariance(method),
                  executor);
  for (const std::size_t k : grid.k_values) {
    out->cost = failed_cost;
    out->rank = proposals_.projection().components.rows;
    for (std::size_t start = 0; start < Proposals::start_count; ++start) {
      const double cost = proposals_.fit(k, start, seed.child("correlated", k), executor);
      if (!(cost < out->cost)) continue;
      out->cost = cost;
      out->labels = proposals_.labels();
      out->mixture = proposals_.mixture();
    }
    out->has_failed = out->cost == failed_cost;
    ++out;
  }
}

void Members::classify(Method method, std::size_t cell, const DensePoints& test_points,
                       Labels& labels) {
  subspace_.project(test_points.by_feature(), components_);
  moments_.load(components_.const_view().row_range(0, solutions_[cell].rank),
                get_covariance(method));
  solutions_[cell].mixture.classify(moments_, labels);
}

std::vector<std::vector<Solution>> cluster_sets(const Completions& source, const MemberGrid& grid,
                                                const std::vector<RowSet>& sets, Seed seed,
                                                const Executor& executor) {
  std::vector<std::vector<Solution>> solutions(sets.size());
  std::vector<std::pair<TableBuffer, Members>> workspaces(executor.worker_count());
  const Executor inner_executor =
      sets.size() == 1 ? executor.make_silent() : executor.make_nested();
  executor.expect_steps(sets.size());
  executor.parallel_for(sets.size(), [&](std::size_t set, std::size_t worker) {
    auto& [table, members] = workspaces[worker];
    source.draw(sets[set].rows, seed.child("draw", sets[set].id), table);
    members.cluster(table.table(), grid, seed.child("members", sets[set].id), inner_executor);
    solutions[set] = members.solutions();
    executor.finish_step();
  });
  return solutions;
}

}  // namespace phenostrata
