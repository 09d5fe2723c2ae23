#include "ensemble/classifier.h"

#include "convert.h"
#include "job.h"

using namespace phenostrata;
using Rcpp::Named;

// [[Rcpp::export(rng = false)]]
Rcpp::List fit_classifier_cpp(const Rcpp::List& encoded, const Rcpp::IntegerVector& cluster,
                              bool is_calibrated, double seed, const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Labels labels = as_labels(cluster);
  const auto k = static_cast<std::size_t>(*std::max_element(cluster.begin(), cluster.end()));
  Classifier classifier;
  run_job(job, [&](const Executor& executor) {
    classifier = fit_classifier(table, labels, k, is_calibrated, as_seed(seed), executor);
  });
  const FactorMixture& model = classifier.model;
  return Rcpp::List::create(Named("proportions") = model.proportions,
                            Named("means") = wrap_matrix(model.means),
                            Named("variances") = wrap_matrix(model.variances),
                            Named("loadings") = wrap_matrix(model.loadings),
                            Named("temperature") = classifier.temperature);
}

// The table holds raw values, which `rules` score. A row with an outlier has infinite surprisal.
// Entries of `rules` beyond the model's features serve only that check.
// [[Rcpp::export(rng = false)]]
Rcpp::List classify_cpp(const Rcpp::List& encoded, const Rcpp::List& rules,
                        const Rcpp::NumericMatrix& design, const Rcpp::List& stored,
                        const Rcpp::List& job) {
  const BoundTable table(encoded);
  const std::vector<ScoreSpec> specs = as_score_specs(rules);
  const Matrix<double> terms = as_matrix<double>(design);
  const FactorMixture model{
      Rcpp::as<std::vector<double>>(stored["proportions"]), as_matrix<double>(stored["means"]),
      as_matrix<double>(stored["variances"]), as_matrix<double>(stored["loadings"])};
  const auto temperature = Rcpp::as<double>(stored["temperature"]);
  FactorMemberships memberships;
  std::vector<char> is_extreme(table.rows, 0);
  run_job(job, [&](const Executor& executor) {
    memberships = predict_factor_mixture(
        model, temperature, table.rows, executor, [&](std::size_t first, View<double> scores) {
          std::vector<double> unused(scores.cols);
          for (std::size_t r = 0; r < specs.size(); ++r) {
            specs[r].score(table.cells.at(specs[r].feature) + first,
                           terms.const_view().col_range(first, scores.cols),
                           r < scores.rows ? scores[r] : unused.data(), &is_extreme[first]);
          }
        });
  });
  for (std::size_t i = 0; i < table.rows; ++i) {
    if (is_extreme[i] != 0) memberships.surprisal[i] = R_PosInf;
  }
  return Rcpp::List::create(Named("index") = wrap_labels(memberships.labels),
                            Named("probabilities") = wrap_matrix(memberships.probabilities),
                            Named("surprise") = memberships.surprisal);
}
