#include "convert.h"
#include "job.h"
#include "metrics/agreement.h"
#include "metrics/silhouette.h"
#include "metrics/sum_of_squares.h"

using namespace phenostrata;

namespace {
Contingency cross_tabulate(const Rcpp::IntegerVector& x, const Rcpp::IntegerVector& y) {
  Contingency table;
  table.count(as_labels(x), as_labels(y));
  return table;
}
}  // namespace

// [[Rcpp::export(rng = false)]]
double adjusted_rand_cpp(const Rcpp::IntegerVector& x, const Rcpp::IntegerVector& y) {
  return cross_tabulate(x, y).compute_adjusted_rand();
}

// [[Rcpp::export(rng = false)]]
double purity_cpp(const Rcpp::IntegerVector& cluster, const Rcpp::IntegerVector& truth) {
  return cross_tabulate(cluster, truth).compute_purity();
}

// [[Rcpp::export(rng = false)]]
double weighted_kappa_cpp(const Rcpp::IntegerVector& x, const Rcpp::IntegerVector& y,
                          const std::vector<double>& positions, int power) {
  return cross_tabulate(x, y).compute_weighted_kappa(positions, power);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> silhouette_cpp(const Rcpp::IntegerVector& cluster,
                                   const Rcpp::NumericVector& dist, const Rcpp::List& job) {
  const Labels labels = as_labels(cluster);
  const double* condensed = dist.begin();
  std::vector<double> widths;
  run_job(job, [&](const Executor& executor) {
    widths = compute_silhouette_widths(labels, condensed, executor);
  });
  return widths;
}

// [[Rcpp::export(rng = false)]]
double dist_squares_cpp(const Rcpp::NumericVector& dist, const Rcpp::IntegerVector& cluster,
                        const Rcpp::List& job) {
  const Labels labels = as_labels(cluster);
  const double* condensed = dist.begin();
  double total = 0;
  run_job(job, [&](const Executor& executor) {
    total = compute_within_sum_of_squares(condensed, labels, executor);
  });
  return total;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> feature_squares_cpp(const Rcpp::List& encoded,
                                        const Rcpp::IntegerVector& cluster) {
  return compute_within_sum_of_squares(BoundTable(encoded), as_labels(cluster));
}

// Each column of `tables` is a cross-table with `rows` rows, laid out as R stores a matrix.
// [[Rcpp::export(rng = false)]]
std::vector<double> counts_ari_cpp(const Rcpp::NumericMatrix& tables, std::size_t rows) {
  const Matrix<double> counts = as_matrix<double>(tables);
  Contingency table;
  std::vector<double> indices;
  for (std::size_t t = 0; t < counts.rows(); ++t) {
    table.set_counts({counts[t], counts.cols() / rows, rows, rows});
    indices.push_back(table.compute_adjusted_rand());
  }
  return indices;
}
