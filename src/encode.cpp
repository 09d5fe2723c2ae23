// `design` has one column per covariate term.
#include "convert.h"
#include "encode/neighbours.h"
#include "encode/scores.h"
#include "ensemble/relevance.h"
#include "job.h"

using namespace phenostrata;
using Rcpp::Named;

using Doubles = std::vector<double>;

// [[Rcpp::export(rng = false)]]
Rcpp::List compute_scores_cpp(const Rcpp::List& encoded, const Rcpp::List& rules,
                              const Rcpp::NumericMatrix& design, const Rcpp::List& job) {
  const BoundTable table(encoded);
  const std::vector<ScoreSpec> specs = as_score_specs(rules);
  const Matrix<double> terms = as_matrix<double>(design);
  Rcpp::List columns(specs.size());
  std::vector<double*> scores;
  for (auto column : columns) {
    Rcpp::NumericVector cells(Rcpp::no_init(design.nrow()));
    scores.push_back(cells.begin());
    column = cells;
  }
  run_job(job, [&](const Executor& executor) {
    executor.parallel_for(specs.size(), [&](std::size_t r, std::size_t /*worker*/) {
      specs[r].score(table.cells.at(specs[r].feature), terms.const_view(), scores[r], nullptr);
    });
  });
  return columns;
}

// The `thresholds` and `coefficients` of discrete `rules`.
// [[Rcpp::export(rng = false)]]
Rcpp::List fit_probits_cpp(const Rcpp::List& encoded, const Rcpp::List& rules,
                           const Rcpp::NumericMatrix& design, const Rcpp::List& job) {
  const BoundTable table(encoded);
  std::vector<ScoreSpec> specs = as_score_specs(rules);
  const Matrix<double> terms = as_matrix<double>(design);
  std::vector<Doubles> thresholds(specs.size());
  std::vector<Doubles> coefficients(specs.size());
  run_job(job, [&](const Executor& executor) {
    executor.parallel_for(specs.size(), [&](std::size_t r, std::size_t /*worker*/) {
      fit_probit(table.cells.at(specs[r].feature), terms.const_view(), specs[r], executor);
      thresholds[r] = specs[r].thresholds;
      coefficients[r] = specs[r].coefficients;
    });
  });
  return Rcpp::List::create(Named("thresholds") = thresholds, Named("coefficients") = coefficients);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List measure_relevance_cpp(const Rcpp::List& encoded, const Rcpp::IntegerVector& blocks,
                                 const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Labels block_labels = as_labels(blocks);
  Relevance relevance;
  run_job(job, [&](const Executor& executor) {
    relevance = measure_relevance(table, block_labels, executor);
  });
  return Rcpp::List::create(Named("pair_r_squared") = relevance.pair_r_squared,
                            Named("comparison_count") = relevance.comparison_count,
                            Named("component_r_squared") = relevance.component_r_squared,
                            Named("component_count") = relevance.component_count,
                            Named("trough_z") = relevance.trough_z);
}

// [[Rcpp::export(rng = false)]]
std::size_t find_best_split_cpp(const std::vector<double>& sorted) {
  return find_best_split(sorted);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List count_neighbours_cpp(const Rcpp::List& encoded, const Rcpp::IntegerVector& rows,
                                const Rcpp::IntegerVector& compared, const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Labels row_indices = as_labels(rows);
  const Labels compared_indices = as_labels(compared);
  Neighbours neighbours;
  run_job(job, [&](const Executor& executor) {
    neighbours = count_neighbours(table, row_indices, compared_indices, executor);
  });
  return Rcpp::List::create(Named("one_apart") = neighbours.distance_one_counts,
                            Named("two_apart") = neighbours.distance_two_counts,
                            Named("surprisal") = neighbours.surprisal);
}
