// Every table here is without missing values. `views` is a list of the same rows under other
// weights, and `partitions` a list of label vectors.
#include <deque>

#include "convert.h"
#include "ensemble/candidates.h"
#include "ensemble/copula.h"
#include "ensemble/trough_search.h"
#include "ensemble/trough_test.h"
#include "job.h"

using namespace phenostrata;
using Rcpp::Named;

namespace {

struct BoundViews {
  std::deque<BoundTable> owners;
  std::vector<const Table*> tables;

  explicit BoundViews(const Rcpp::List& views) {
    for (const Rcpp::List view : views) tables.push_back(&owners.emplace_back(view));
  }
};

std::vector<Labels> as_partitions(const Rcpp::List& partitions) {
  std::vector<Labels> labels;
  for (const Rcpp::IntegerVector partition : partitions) labels.push_back(as_labels(partition));
  return labels;
}

Rcpp::List wrap_partitions(const std::vector<Labels>& partitions) {
  Rcpp::List wrapped(partitions.size());
  std::transform(partitions.begin(), partitions.end(), wrapped.begin(), wrap_labels);
  return wrapped;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List find_separated_partitions_cpp(const Rcpp::List& views, std::size_t max_k,
                                         std::size_t repeats, double seed, const Rcpp::List& job) {
  const BoundViews bound(views);
  std::vector<Labels> partitions;
  run_job(job, [&](const Executor& executor) {
    partitions = find_separated_partitions(bound.tables, max_k, repeats, as_seed(seed), executor);
  });
  return wrap_partitions(partitions);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List assess_candidates_cpp(const Rcpp::List& views, const Rcpp::List& partitions,
                                 std::size_t max_k, std::size_t min_size, const Rcpp::List& job) {
  const BoundViews bound(views);
  std::vector<Labels> labels = as_partitions(partitions);
  CandidateFits fits;
  Matrix<double> separation, agreement;
  run_job(job, [&](const Executor& executor) {
    fits = fit_candidates(*bound.tables[0], max_k, min_size, labels, executor);
    separation = measure_candidates(bound.tables, max_k, labels, executor);
    agreement = compare_candidates(labels, executor);
  });
  return Rcpp::List::create(
      Named("partitions") = wrap_partitions(labels),
      Named("log_likelihoods") = wrap_matrix(fits.log_likelihoods),
      Named("ranks") = std::vector<std::size_t>(fits.ranks.begin(), fits.ranks.end()),
      Named("separation") = wrap_matrix(separation), Named("agreement") = wrap_matrix(agreement));
}

// `copies` cohorts from the table's Gaussian copula, stacked: one column per feature.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix draw_reference_cpp(const Rcpp::List& encoded, std::size_t copies, double seed,
                                       const Rcpp::List& job) {
  const BoundTable table(encoded);
  Matrix<double> cells(table.cols(), copies * table.rows);
  run_job(job, [&](const Executor& executor) {
    const Copula copula(table, TraitShape::gaussian, as_seed(seed).child("copula"), executor);
    std::vector<Copula::Workspace> workspaces(executor.worker_count());
    executor.parallel_for(copies, [&](std::size_t copy, std::size_t worker) {
      copula.draw(as_seed(seed).child("cohort", copy), workspaces[worker]);
      for (std::size_t col = 0; col < table.cols(); ++col) {
        std::copy_n(workspaces[worker].table[col], table.rows, cells[col] + copy * table.rows);
      }
    });
  });
  return wrap_matrix(cells);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix cross_validate_search_cpp(const std::vector<std::size_t>& splits,
                                              const Rcpp::List& encoded,
                                              const Rcpp::List& encoded_reference,
                                              std::size_t max_k, double seed,
                                              const Rcpp::List& job) {
  const BoundTable table(encoded);
  const BoundTable reference(encoded_reference);
  Matrix<double> z;
  run_job(job, [&](const Executor& executor) {
    z = cross_validate_search({table, reference, max_k, as_seed(seed)}, splits, executor);
  });
  return wrap_matrix(z);
}

// Upper triangles.
// [[Rcpp::export(rng = false)]]
Rcpp::List cross_validate_pairs_cpp(const Rcpp::List& encoded, const Rcpp::List& encoded_reference,
                                    const Rcpp::IntegerVector& cluster, std::size_t k,
                                    std::size_t max_k, std::size_t split_count, double seed,
                                    const Rcpp::List& job) {
  const BoundTable table(encoded);
  const BoundTable reference(encoded_reference);
  const Labels labels = as_labels(cluster);
  PairTests tests;
  run_job(job, [&](const Executor& executor) {
    tests = cross_validate_pairs({table, reference, max_k, as_seed(seed)}, labels, k, split_count,
                                 executor);
  });
  return Rcpp::List::create(Named("distances") = wrap_matrix(tests.distances),
                            Named("z") = wrap_matrix(tests.z), Named("cut_z") = tests.cut_z);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> compute_expected_z_cpp(std::vector<double> distances, double subject_count) {
  for (double& value : distances) value = compute_expected_z(value, subject_count);
  return distances;
}
