#include "cluster/correlated_mixture.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "base/accumulate.h"
#include "base/eigen.h"
#include "base/products.h"
#include "base/triangle.h"
#include "cluster/mixture_model.h"

namespace phenostrata {
namespace {

constexpr double tolerance = 1e-4;  // On the mean log-likelihood.
constexpr double min_component_size = 1e-6;

}  // namespace

void MomentFeatures::load(View<const float> components, Covariance structure) {
  covariance = structure;
  const std::size_t dimension_count = components.rows;
  const std::size_t products =
      structure == Covariance::varying ? get_triangle_size(dimension_count) : 0;
  values.assign(1 + dimension_count + products, components.cols);
  std::fill_n(values[0], components.cols, 1.0F);
  for (std::size_t a = 0; a < dimension_count; ++a) {
    std::copy_n(components[a], components.cols, values[1 + a]);
  }
  const View<const float> linear = values.const_view().row_range(1, dimension_count);
  if (products > 0) {
    compute_row_products(linear, values.view().row_range(1 + dimension_count, products));
  }
  Matrix<float> sums(dimension_count, dimension_count);
  compute_dot_products(linear, linear, sums.view());
  copy_matrix(sums.const_view(), scatter);
}

void CorrelatedMixture::set_log_density(std::size_t component, const double* mean,
                                        double log_determinant) {
  solve_whitened(whitener_, mean, solution_.data());
  const double distance = std::inner_product(solution_.begin(), solution_.end(), mean, 0.0);
  coefficients_[component][0] = static_cast<float>(-(distance + log_determinant) / 2);
  std::copy(solution_.begin(), solution_.end(), coefficients_[component] + 1);
}

void CorrelatedMixture::set_quadratic_terms(std::size_t component) {
  const std::size_t rank = whitener_.rows();
  float* term = coefficients_[component] + 1 + rank;
  for (std::size_t a = 0; a < rank; ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      *term++ = static_cast<float>(precision_[a][b] * (a == b ? -0.5 : -1));
    }
  }
}

void CorrelatedMixture::maximise(const MomentFeatures& features, View<const double> noise) {
  const std::size_t rank = features.rank();
  const std::size_t k = memberships_.rows();
  const auto n = static_cast<double>(features.values.cols());
  compute_dot_products(memberships_.const_view(), features.values.const_view(), sums_.view());
  const auto get_size = [&](std::size_t c) {
    return std::max<double>(sums_[c][0], min_component_size);
  };
  pooled_ = features.scatter;
  for (std::size_t c = 0; c < k; ++c) {
    log_proportions_[c] = static_cast<float>(std::log(get_size(c) / n));
    for (std::size_t a = 0; a < rank; ++a) {
      means_[c][a] = sums_[c][1 + a] / get_size(c);
      for (std::size_t b = 0; b <= a; ++b) pooled_[a][b] -= sums_[c][1 + a] * means_[c][b];
    }
  }
  // The prior sample size that shrinks a varying covariance towards the pooled one.
  const auto prior_size = static_cast<double>(2 * rank + 2);
  const bool is_tied = features.covariance == Covariance::tied;
  double log_determinant = 0;
  for (std::size_t c = 0; c < k; ++c) {
    if (c == 0 || !is_tied) {
      for (std::size_t a = 0, product = 1 + rank; a < rank; ++a) {
        for (std::size_t b = 0; b <= a; ++b, ++product) {
          double entry = pooled_[a][b] / n;
          if (!is_tied) {
            entry = (sums_[c][product] - sums_[c][1 + a] * means_[c][b] + prior_size * entry) /
                    (get_size(c) + prior_size);
          }
          covariance_[a][b] = entry + noise[a][b];
        }
      }
      log_determinant = compute_whitener(covariance_.view(), whitener_);
      multiply<double>(view_by_column(whitener_.const_view()), whitener_.const_view(),
                       precision_.view());
    }
    set_log_density(c, means_[c], log_determinant);
    if (!is_tied) set_quadratic_terms(c);
    // The noise is part of each subject, so it adds to their expected squared distance.
    double noise_distance = 0;
    for (std::size_t a = 0; a < rank && (c == 0 || !is_tied); ++a) {
      noise_distance += std::inner_product(noise[a], noise[a] + rank, precision_[a], 0.0);
    }
    if (!is_tied) coefficients_[c][0] -= static_cast<float>(noise_distance / 2);
    if (is_tied && c == 0) shared_log_density_ = -n * noise_distance / 2;
  }
  if (!is_tied) shared_log_density_ = 0;
  for (std::size_t a = 0; a < rank && is_tied; ++a) {
    shared_log_density_ -=
        std::inner_product(precision_[a], precision_[a] + rank, features.scatter[a], 0.0) / 2;
  }
}

double CorrelatedMixture::compute_memberships(const MomentFeatures& features) {
  memberships_.reshape(coefficients_.rows(), features.values.cols());
  multiply<float>(view_by_row(coefficients_.const_view()), features.values.const_view(),
                  memberships_.view());
  return normalise_memberships(memberships_.view(), log_proportions_.data());
}

double CorrelatedMixture::fit(const MomentFeatures& features, View<const double> noise,
                              const Labels& labels, std::size_t k, std::size_t max_iterations,
                              const Executor& executor) {
  const std::size_t rank = features.rank();
  const std::size_t n = features.values.cols();
  for (Matrix<float>* matrix : {&coefficients_, &sums_}) matrix->assign(k, features.values.rows());
  for (Matrix<double>* matrix : {&covariance_, &precision_}) matrix->assign(rank, rank);
  means_.assign(k, rank);
  log_proportions_.resize(k);
  solution_.resize(rank);
  memberships_.assign(k, n);
  for (std::size_t i = 0; i < n; ++i) memberships_[static_cast<std::size_t>(labels[i])][i] = 1;
  double log_likelihood = -std::numeric_limits<double>::infinity();
  for (std::size_t iteration = 0; iteration <= max_iterations; ++iteration) {
    executor.throw_if_cancelled();
    maximise(features, noise);
    const double previous =
        std::exchange(log_likelihood, compute_memberships(features) + shared_log_density_);
    if (std::abs(log_likelihood - previous) < tolerance * static_cast<double>(n)) break;
  }
  return log_likelihood;
}

void CorrelatedMixture::classify(const MomentFeatures& features, Labels& labels) {
  compute_memberships(features);
  assign_argmax_labels(memberships_.const_view(), labels);
}

}  // namespace phenostrata
