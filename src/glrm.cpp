#include "convert.h"
#include "glrm/fit.h"
#include "glrm/losses.h"
#include "job.h"

using namespace phenostrata;
using Rcpp::Named;

namespace {

const Choices<Loss> loss_choices = {
    {"quadratic", Loss::quadratic}, {"absolute", Loss::absolute},
    {"huber", Loss::huber},         {"poisson", Loss::poisson},
    {"hinge", Loss::hinge},         {"ordinal_hinge", Loss::ordinal_hinge},
    {"ordinal", Loss::ordinal},     {"multinomial", Loss::multinomial}};
const Choices<Penalty::Kind> penalty_choices = {{"none", Penalty::Kind::none},
                                                {"ridge", Penalty::Kind::ridge},
                                                {"lasso", Penalty::Kind::lasso},
                                                {"nonnegative", Penalty::Kind::nonnegative},
                                                {"one_sparse", Penalty::Kind::one_sparse},
                                                {"unit_one_sparse", Penalty::Kind::unit_one_sparse},
                                                {"simplex", Penalty::Kind::simplex}};

Term as_term(const Rcpp::List& term) {
  const auto read_number = [&](const char* name) { return Rcpp::as<double>(term[name]); };
  return {as_choice(term["kernel"], loss_choices),
          read_number("weight"),
          read_number("delta"),
          read_number("centre"),
          read_number("scale"),
          read_number("spread"),
          Rcpp::as<std::vector<double>>(term["values"])};
}

Penalty as_penalty(const Rcpp::List& penalty) {
  return {as_choice(penalty["name"], penalty_choices), Rcpp::as<double>(penalty["strength"])};
}

Glrm as_glrm(const Rcpp::List& stored) {
  Glrm model;
  for (const Rcpp::List term : Rcpp::as<Rcpp::List>(stored["terms"])) {
    model.terms.push_back(as_term(term));
  }
  model.x_penalty = as_penalty(stored["x_penalty"]);
  model.y_penalty = as_penalty(stored["y_penalty"]);
  model.has_offsets = Rcpp::as<bool>(stored["offset"]);
  model.y = as_matrix<double>(stored["y"]);
  model.default_scores = Rcpp::as<std::vector<double>>(stored["typical"]);
  model.rank = model.default_scores.size();
  return model;
}

}  // namespace

// [[Rcpp::export(rng = false)]]
Rcpp::List fit_glrm_cpp(const Rcpp::List& encoded, const Rcpp::List& blank,
                        const Rcpp::List& search, const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Glrm model = as_glrm(blank);
  const GlrmOptions options{Rcpp::as<std::size_t>(search["starts"]),
                            Rcpp::as<std::size_t>(search["iterations"]),
                            Rcpp::as<double>(search["tolerance"]), as_seed(search["seed"])};
  GlrmFit fit;
  run_job(job, [&](const Executor& executor) { fit = fit_glrm(model, table, options, executor); });
  Rcpp::List runs(fit.runs.size());
  std::transform(fit.runs.begin(), fit.runs.end(), runs.begin(), [](const GlrmRun& run) {
    return Rcpp::List::create(Named("objectives") = run.objectives,
                              Named("converged") = run.converged);
  });
  return Rcpp::List::create(Named("y") = wrap_matrix(fit.model.y),
                            Named("typical") = fit.model.default_scores, Named("runs") = runs,
                            Named("score_lengths") = fit.score_norms);
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix glrm_scores_cpp(const Rcpp::List& encoded, const Rcpp::List& stored,
                                    const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Glrm model = as_glrm(stored);
  Matrix<double> scores;
  run_job(job,
          [&](const Executor& executor) { scores = compute_glrm_scores(model, table, executor); });
  return wrap_matrix(scores);
}

// One term's loss and gradients, for the tests. `links` has a row per subject.
// [[Rcpp::export(rng = false)]]
Rcpp::List glrm_loss_cpp(const Rcpp::List& stored, const std::vector<double>& cells,
                         const Rcpp::NumericMatrix& links) {
  const Term term = as_term(stored);
  const Matrix<double> u = as_matrix<double>(links);
  Matrix<double> observations(1, u.cols(), missing_value<double>);
  for (std::size_t i = 0; i < u.cols(); ++i) observations[0][i] = term.encode_value(cells.at(i));
  Matrix<double> losses(1, u.cols());
  Matrix<double> gradients = u;
  Matrix<double> hessians = u;
  differentiate_loss<double>(
      term, 0, {observations[0], u.const_view(), gradients.view(), hessians.view(), losses[0]});
  return Rcpp::List::create(Named("loss") = wrap_matrix(losses),
                            Named("slopes") = wrap_matrix(gradients));
}
