#include "convert.h"
#include "job.h"
#include "lowrank/draw.h"
#include "lowrank/fit.h"
#include "lowrank/knn.h"
#include "lowrank/predict.h"

using namespace phenostrata;

// [[Rcpp::export(rng = false)]]
Rcpp::List fit_imputer_cpp(const Rcpp::List& encoded, std::size_t rank, std::size_t iterations,
                           const std::string& links, const Rcpp::List& job) {
  const BoundTable table(encoded);
  const FactorOptions options{
      std::min(rank, max_rank), iterations,
      as_choice<CovarianceSelection>(
          links, {{"clear", CovarianceSelection::clear}, {"all", CovarianceSelection::all}})};
  FactorModel model;
  run_job(job,
          [&](const Executor& executor) { model = fit_factor_model(table, options, executor); });
  return wrap_factor_model(model);
}

// [[Rcpp::export(rng = false)]]
std::vector<std::vector<double>> describe_gaps_cpp(const Rcpp::List& encoded,
                                                   const Rcpp::List& stored, bool probabilities,
                                                   const Rcpp::List& job) {
  const BoundTable table(encoded);
  const FactorModel model = as_factor_model(stored);
  std::vector<std::vector<double>> result;
  run_job(job, [&](const Executor& executor) {
    result = (probabilities ? predict_level_probabilities : predict_missing_values)(model, table,
                                                                                    executor);
  });
  return result;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix scores_cpp(const Rcpp::List& encoded, const Rcpp::List& stored,
                               const Rcpp::List& job) {
  const BoundTable table(encoded);
  const FactorModel model = as_factor_model(stored);
  Matrix<float> scores;
  run_job(job, [&](const Executor& executor) {
    scores = compute_posterior_means(model, table, executor);
  });
  return wrap_matrix(scores);
}

// One posterior draw of the whole table, as a list of columns.
// [[Rcpp::export(rng = false)]]
std::vector<std::vector<double>> draw_table_cpp(const Rcpp::List& encoded, const Rcpp::List& stored,
                                                double seed, const Rcpp::List& job) {
  const BoundTable table(encoded);
  const FactorModel model = as_factor_model(stored);
  std::vector<std::vector<double>> columns;
  run_job(job, [&](const Executor& executor) {
    TableBuffer drawn;
    PosteriorCompletions(model, table, executor).draw_all(as_seed(seed), drawn);
    for (const double* cells : drawn.table().cells) columns.emplace_back(cells, cells + table.rows);
  });
  return columns;
}

// [[Rcpp::export(rng = false)]]
std::vector<std::vector<double>> donated_values_cpp(const Rcpp::List& encoded,
                                                    const Rcpp::List& pool, std::size_t k,
                                                    const Rcpp::List& job) {
  const BoundTable table(encoded);
  const BoundTable donors(pool);
  ImputedValues values;
  run_job(job, [&](const Executor& executor) { values = impute_knn(table, donors, k, executor); });
  return values;
}
