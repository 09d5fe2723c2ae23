#include "cluster/mixture_fit.h"
#include "cluster/surprisal.h"
#include "convert.h"
#include "job.h"

using namespace phenostrata;
using Rcpp::Named;

namespace {

Family as_family(const std::string& name) {
  return as_choice<Family>(
      name, {{"gaussian", Family::gaussian}, {"latent_class", Family::latent_class}});
}

Rcpp::List wrap_mixture(const MixtureModel& model) {
  return Rcpp::List::create(Named("shares") = model.proportions,
                            Named("means") = wrap_matrix(model.means),
                            Named("variances") = wrap_matrix(model.variances),
                            Named("probabilities") = wrap_matrix(model.probabilities));
}

}  // namespace

// NULL where the data have too few distinct rows for k components.
// [[Rcpp::export(rng = false)]]
SEXP mixture_cpp(const Rcpp::List& encoded, const std::string& family, std::size_t k,
                 std::size_t starts, double seed, const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Family parsed_family = as_family(family);
  std::optional<MixtureModel> model;
  run_job(job, [&](const Executor& executor) {
    model = fit_best_mixture(table, parsed_family, k, starts, as_seed(seed), executor);
  });
  if (!model) return R_NilValue;
  return wrap_mixture(*model);
}

// The latent class model that describes given clusters.
// [[Rcpp::export(rng = false)]]
Rcpp::List describe_clusters_cpp(const Rcpp::List& encoded, const Rcpp::IntegerVector& cluster,
                                 const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Labels labels = as_labels(cluster);
  const auto k = static_cast<std::size_t>(*std::max_element(cluster.begin(), cluster.end()));
  MixtureOptions options;
  options.max_iterations = 0;
  MixtureFit fit;
  run_job(job, [&](const Executor& executor) {
    MixtureData data;
    data.load(table, Family::latent_class);
    fit.fit(data, labels, k, options, executor);
  });
  return wrap_mixture(fit.model());
}

// `surprise` is empty unless the family is latent class.
// [[Rcpp::export(rng = false)]]
Rcpp::List memberships_cpp(const Rcpp::List& encoded, const std::string& family,
                           const Rcpp::List& stored, const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Family parsed_family = as_family(family);
  const MixtureModel model{
      Rcpp::as<std::vector<double>>(stored["shares"]), as_matrix<double>(stored["means"]),
      as_matrix<double>(stored["variances"]), as_matrix<double>(stored["probabilities"])};
  Memberships memberships;
  Labels labels;
  std::vector<double> surprisal;
  run_job(job, [&](const Executor& executor) {
    memberships = predict_mixture(model, parsed_family, table, executor);
    assign_argmax_labels(memberships.probabilities.const_view(), labels);
    if (parsed_family == Family::latent_class) {
      surprisal = compute_standardised_surprisal(model, table, labels, executor);
    }
  });
  return Rcpp::List::create(Named("index") = wrap_labels(labels),
                            Named("probabilities") = wrap_matrix(memberships.probabilities),
                            Named("log_likelihood") = memberships.log_likelihood,
                            Named("surprise") = surprisal);
}
