// `imputer` is the stored factor model, or NULL for a table without missing values.
#include <memory>
#include <optional>

#include "convert.h"
#include "ensemble/continuum.h"
#include "ensemble/replication.h"
#include "job.h"
#include "lowrank/draw.h"

using namespace phenostrata;

namespace {

const Choices<Method> method_choices = {
    {"kmeans", Method::kmeans},    {"hclust", Method::hclust}, {"gmm", Method::gmm},
    {"pam", Method::pam},          {"lca", Method::lca},       {"tied_gmm", Method::tied_gmm},
    {"full_gmm", Method::full_gmm}};

MemberGrid as_grid(const Rcpp::List& grid) {
  MemberGrid out;
  for (const std::string& name : Rcpp::as<std::vector<std::string>>(grid["methods"])) {
    out.methods.push_back(as_choice(name, method_choices));
  }
  out.k_values = Rcpp::as<std::vector<std::size_t>>(grid["k"]);
  out.linkage = as_linkage(grid["linkage"]);
  out.start_count = Rcpp::as<std::size_t>(grid["starts"]);
  return out;
}

Rcpp::List wrap_solutions(const std::vector<Solution>& solutions) {
  Rcpp::List labels(solutions.size());
  std::vector<double> costs;
  for (const Solution& solution : solutions) {
    if (!solution.has_failed) labels.at(costs.size()) = wrap_labels(solution.labels);
    costs.push_back(solution.cost);
  }
  return Rcpp::List::create(Rcpp::Named("labels") = labels, Rcpp::Named("cost") = costs);
}

// Runs `work(completions, executor)` as a job.
template <class Work>
void run_imputed_job(const Rcpp::List& encoded, const Rcpp::RObject& imputer, const Rcpp::List& job,
                     const Work& work) {
  const BoundTable table(encoded);
  std::optional<FactorModel> model;
  if (!imputer.isNULL()) model = as_factor_model(Rcpp::List(imputer));
  run_job(job, [&](const Executor& executor) {
    if (model) return work(PosteriorCompletions(*model, table, executor), executor);
    work(Completions(table), executor);
  });
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix replicate_cpp(const std::vector<std::size_t>& splits, const Rcpp::List& encoded,
                                  const Rcpp::RObject& imputer, const Rcpp::List& grid,
                                  const Rcpp::List& plan, double seed, const Rcpp::List& job) {
  const ReplicationOptions options{as_grid(grid), splits, Rcpp::as<std::size_t>(plan["trees"])};
  const HalfSplitter splitter(as_labels(plan["groups"]), Rcpp::as<std::size_t>(plan["max_half"]));
  Matrix<double> indices;
  run_imputed_job(encoded, imputer, job, [&](const Completions& source, const Executor& executor) {
    indices = replicate_splits(source, splitter, options, as_seed(seed), executor);
  });
  return wrap_matrix(indices);
}

// Both halves of each of `splits` splits, as row numbers.
// [[Rcpp::export(rng = false)]]
Rcpp::List halves_cpp(const Rcpp::IntegerVector& groups, std::size_t max_half, std::size_t splits,
                      double seed) {
  const HalfSplitter splitter(as_labels(groups), max_half);
  HalfSplitter::Halves halves;
  Rcpp::List sets(2 * splits);
  for (std::size_t split = 0; split < splits; ++split) {
    splitter.split(as_seed(seed).child("split", split), halves);
    sets.at(2 * split) = wrap_rows(halves.train);
    sets.at(2 * split + 1) = wrap_rows(halves.test);
  }
  return sets;
}

// For each set of rows: each cell's `labels` (NULL if it failed) and `cost`.
// [[Rcpp::export(rng = false)]]
Rcpp::List members_cpp(const Rcpp::List& tasks, const Rcpp::List& encoded,
                       const Rcpp::RObject& imputer, const Rcpp::List& grid, double seed,
                       const Rcpp::List& job) {
  const MemberGrid cells = as_grid(grid);
  const auto set_ids = Rcpp::as<std::vector<std::size_t>>(tasks["number"]);
  std::vector<RowSet> sets;
  for (const Rcpp::IntegerVector rows : Rcpp::as<Rcpp::List>(tasks["rows"])) {
    const Labels row_indices = as_labels(rows);
    sets.push_back({set_ids.at(sets.size()), {row_indices.begin(), row_indices.end()}});
  }
  std::vector<std::vector<Solution>> solutions;
  run_imputed_job(encoded, imputer, job, [&](const Completions& source, const Executor& executor) {
    solutions = cluster_sets(source, cells, sets, as_seed(seed), executor);
  });
  Rcpp::List out(sets.size());
  std::transform(solutions.begin(), solutions.end(), out.begin(), wrap_solutions);
  return out;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix compactness_cpp(const std::vector<std::size_t>& cohorts,
                                    const Rcpp::List& encoded, const std::string& traits,
                                    const std::vector<std::size_t>& ks, double seed,
                                    const Rcpp::List& job) {
  const BoundTable table(encoded);
  const auto model = as_choice<NullModel>(traits, {{"gaussian", NullModel::gaussian},
                                                   {"observed", NullModel::observed},
                                                   {"curved", NullModel::curved}});
  Matrix<double> compactness;
  run_job(job, [&](const Executor& executor) {
    compactness = compute_null_compactness(table, model, ks, cohorts, as_seed(seed), executor);
  });
  return wrap_matrix(compactness);
}
