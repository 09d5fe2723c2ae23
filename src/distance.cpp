#include "base/axes.h"
#include "base/pages.h"
#include "convert.h"
#include "distance/nearest.h"
#include "distance/pairwise.h"
#include "job.h"

using namespace phenostrata;

// The attributes are set here, where doing so cannot copy the distances.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector distances_cpp(const Rcpp::List& encoded, const std::string& metric,
                                  const Rcpp::List& attributes, const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Metric parsed_metric = as_metric(metric);
  const auto pair_count = static_cast<R_xlen_t>(table.rows * (table.rows - 1) / 2);
  Rcpp::NumericVector distances(
      Rcpp::unwindProtect([&] { return Rf_allocVector(REALSXP, pair_count); }));
  double* out = distances.begin();
  prefer_huge_pages(out, static_cast<std::size_t>(pair_count) * sizeof(double));
  run_job(job, [&](const Executor& executor) {
    Points<double> points;
    points.load(table, parsed_metric);
    compute_condensed_distances(points, executor, out);
  });
  for (const std::string& name : Rcpp::as<std::vector<std::string>>(attributes.names())) {
    distances.attr(name) = attributes[name];
  }
  return distances;
}

// One column per subject, as nearest_cpp() takes its prototypes.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix coordinates_cpp(const Rcpp::List& encoded, const std::string& metric) {
  Points<double> points;
  points.load(BoundTable(encoded), as_metric(metric));
  Matrix<double> by_subject;
  transpose(points.coordinates().const_view(), by_subject);
  return wrap_matrix(by_subject);
}

// [[Rcpp::export(rng = false)]]
Rcpp::List nearest_cpp(const Rcpp::List& encoded, const Rcpp::NumericMatrix& prototypes,
                       const std::string& metric, const Rcpp::List& job) {
  const BoundTable table(encoded);
  const Metric parsed_metric = as_metric(metric);
  const Matrix<double> rows = as_matrix<double>(prototypes);
  Nearest nearest;
  run_job(job, [&](const Executor& executor) {
    nearest = find_nearest_prototypes(table, rows.const_view(), parsed_metric, executor);
  });
  return Rcpp::List::create(Rcpp::Named("index") = wrap_labels(nearest.prototype),
                            Rcpp::Named("distance") = nearest.distance);
}

// [[Rcpp::export(rng = false)]]
bool valid_distances_cpp(const Rcpp::NumericVector& dist, const Rcpp::List& job) {
  const double* condensed = dist.begin();
  const auto pair_count = static_cast<std::size_t>(dist.size());
  bool is_valid = false;
  run_job(job, [&](const Executor& executor) {
    is_valid = are_valid_distances(condensed, pair_count, executor);
  });
  return is_valid;
}

// The first `count` principal components of `coordinates`, which has one column per subject and no
// missing values.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericMatrix principal_axes_cpp(const Rcpp::NumericMatrix& coordinates, std::size_t count,
                                       const Rcpp::List& job) {
  std::vector<Matrix<double>> features(1);
  transpose(as_matrix<double>(coordinates).const_view(), features[0]);
  Matrix<double> components(count, features[0].cols());
  run_job(job, [&](const Executor& executor) {
    centre_rows(features[0].view());
    const Matrix<double> projections =
        compute_leading_axes(features, count, executor).project(features[0]);
    for (std::size_t a = 0; a < projections.rows(); ++a) {
      std::copy_n(projections[a], projections.cols(), components[a]);
    }
  });
  return wrap_matrix(components);
}
