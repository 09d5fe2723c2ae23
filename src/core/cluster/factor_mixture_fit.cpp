#include "cluster/factor_mixture_fit.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/accumulate.h"
#include "base/axes.h"
#include "base/eigen.h"
#include "base/products.h"
#include "base/triangle.h"

namespace phenostrata {
namespace {

constexpr std::size_t initial_iteration_count = 8;
constexpr double tolerance = 2e-5;     // On the mean log-likelihood.
constexpr double min_variance = 1e-3;  // The scores have variance 1.
constexpr double min_noise_fraction = 0.25;
constexpr double prior_size = 5;  // Shrinks a component's variance to the pooled one.

}  // namespace

FactorMixtureFit::FactorMixtureFit(View<const double> cells, std::vector<double> noise,
                                   FactorStructure structure)
    : cells_(cells), noise_(std::move(noise)), structure_(structure) {}

void FactorMixtureFit::update_means() {
  compute_dot_products(memberships_.const_view(), cells_, model_.means.view());
  for (std::size_t c = 0; c < sizes_.size(); ++c) {
    sizes_[c] = std::accumulate(memberships_[c], memberships_[c] + cells_.cols, 1e-9);
    std::for_each_n(model_.means[c], cells_.rows, [&](double& sum) { sum /= sizes_[c]; });
  }
  const double total = std::accumulate(sizes_.begin(), sizes_.end(), 0.0);
  for (std::size_t c = 0; c < sizes_.size(); ++c) model_.proportions[c] = sizes_[c] / total;
}

// From the principal components of the standardised residuals.
void FactorMixtureFit::initialise_loadings(const Labels& labels, const Executor& executor) {
  std::vector<Matrix<double>> residuals(1, Matrix<double>(cells_.rows, cells_.cols));
  std::vector<double> deviations(cells_.rows);
  for (std::size_t j = 0; j < cells_.rows; ++j) {
    double* row = residuals[0][j];
    for (std::size_t i = 0; i < cells_.cols; ++i) {
      row[i] = cells_[j][i] - model_.means[static_cast<std::size_t>(labels[i])][j];
    }
    deviations[j] = std::sqrt(std::inner_product(row, row + cells_.cols, row, 0.0) /
                              static_cast<double>(cells_.cols));
  }
  model_.loadings.assign(structure_.rank, cells_.rows);
  if (structure_.rank > 0) {
    standardise_rows(residuals[0].view());
    const Axes axes = compute_leading_axes(residuals, structure_.rank, executor);
    for (std::size_t a = 0; a < axes.variances.size(); ++a) {
      for (std::size_t j = 0; j < cells_.rows; ++j) {
        model_.loadings[a][j] =
            0.95 * deviations[j] * axes.directions[j][a] * std::sqrt(axes.variances[a]);
      }
    }
  }
  for (std::size_t j = 0; j < cells_.rows; ++j) {
    double variance = deviations[j] * deviations[j];
    for (std::size_t a = 0; a < structure_.rank; ++a) {
      variance -= std::pow(model_.loadings[a][j], 2);
    }
    for (std::size_t c = 0; c < sizes_.size(); ++c) {
      model_.variances[c][j] = std::max(variance, min_variance);
    }
  }
}

// Sets the joint log-densities, and the moments under the current memberships.
void FactorMixtureFit::run_e_step() {
  const std::size_t rank = structure_.rank;
  const std::size_t n = cells_.cols;
  for (std::size_t c = 0; c < sizes_.size(); ++c) {
    scorer_.prepare(model_, c);
    scorer_.score(cells_);
    const double log_proportion = std::log(model_.proportions[c]);
    const double* membership = memberships_[c];
    for (std::size_t i = 0; i < n; ++i) joint_[c][i] = log_proportion + scorer_.log_densities()[i];
    for (std::size_t a = 0; a < rank; ++a) {
      std::transform(membership, membership + n, scorer_.factors()[a], weighted_[a],
                     std::multiplies<>());
    }
    compute_dot_products(weighted_.const_view(), scorer_.residuals(), cross_moments_[c].view());
    compute_dot_products(weighted_.const_view(), scorer_.factors(), factor_moments_[c].view());
    const Matrix<double>& whitener = scorer_.factor_whitener();
    for (std::size_t a = 0; a < rank; ++a) {
      for (std::size_t b = 0; b < rank; ++b) {
        for (std::size_t row = 0; row < rank; ++row) {
          factor_moments_[c][a][b] += sizes_[c] * whitener[row][a] * whitener[row][b];
        }
      }
    }
  }
}

void FactorMixtureFit::maximise_covariances() {
  const std::size_t rank = structure_.rank;
  const std::size_t k = sizes_.size();
  const double total = std::accumulate(sizes_.begin(), sizes_.end(), 0.0);
  Matrix<double> sums(k, cells_.rows), information, whitener;
  compute_dot_products(memberships_.const_view(), squares_.const_view(), sums.view());
  std::vector<double> loading(rank);
  for (std::size_t j = 0; j < cells_.rows; ++j) {
    information.assign(rank, rank);
    std::fill(loading.begin(), loading.end(), 0);
    for (std::size_t c = 0; c < k; ++c) {
      const double precision = 1 / model_.variances[c][j];
      for (std::size_t a = 0; a < rank; ++a) {
        loading[a] += precision * cross_moments_[c][a][j];
        for (std::size_t b = 0; b <= a; ++b) {
          information[a][b] += precision * factor_moments_[c][a][b];
        }
      }
    }
    compute_whitener(information.view(), whitener);
    solve_whitened(whitener, loading.data(), loading.data());
    double pooled = 0;
    for (std::size_t c = 0; c < k; ++c) {
      double& squares = sums[c][j];
      squares -= sizes_[c] * model_.means[c][j] * model_.means[c][j];
      for (std::size_t a = 0; a < rank; ++a) {
        model_.loadings[a][j] = loading[a];
        squares += loading[a] *
                   (std::inner_product(loading.begin(), loading.end(), factor_moments_[c][a], 0.0) -
                    2 * cross_moments_[c][a][j]);
      }
      pooled += squares / total;
    }
    const bool is_varying = structure_.has_varying_variances && noise_[j] == 0;
    for (std::size_t c = 0; c < k; ++c) {
      const double variance =
          is_varying ? (sums[c][j] + prior_size * pooled) / (sizes_[c] + prior_size) : pooled;
      model_.variances[c][j] = std::max({variance, min_variance, min_noise_fraction * noise_[j]});
    }
  }
}

void FactorMixtureFit::fit_to_labels(const Labels& labels, std::size_t k,
                                     const Executor& executor) {
  const std::size_t rank = structure_.rank;
  sizes_.resize(k);
  model_.proportions.resize(k);
  for (Matrix<double>* matrix : {&model_.means, &model_.variances}) matrix->assign(k, cells_.rows);
  for (Matrix<double>* matrix : {&memberships_, &joint_}) matrix->assign(k, cells_.cols);
  weighted_.assign(rank, cells_.cols);
  factor_moments_.assign(k, Matrix<double>(rank, rank));
  cross_moments_.assign(k, Matrix<double>(rank, cells_.rows));
  copy_matrix(cells_, squares_);
  for (std::size_t j = 0; j < cells_.rows; ++j) {
    std::for_each_n(squares_[j], cells_.cols, [](double& x) { x *= x; });
  }
  for (std::size_t i = 0; i < cells_.cols; ++i) {
    memberships_[static_cast<std::size_t>(labels[i])][i] = 1;
  }
  update_means();
  initialise_loadings(labels, executor);
  for (std::size_t iteration = 0; iteration < (rank == 0 ? 1 : initial_iteration_count);
       ++iteration) {
    executor.throw_if_cancelled();
    run_e_step();
    maximise_covariances();
  }
  run_e_step();
}

// Alternating ECM (Meng and van Dyk 1997): the means without the factors, then the covariances.
void FactorMixtureFit::refine(std::size_t max_iterations, const Executor& executor) {
  double log_likelihood = -std::numeric_limits<double>::infinity();
  for (std::size_t iteration = 0; iteration < max_iterations; ++iteration) {
    executor.throw_if_cancelled();
    const double previous = std::exchange(log_likelihood, 0);
    memberships_ = joint_;
    for (std::size_t i = 0; i < cells_.cols; ++i) {
      log_likelihood += normalise_column(memberships_.view(), i, 1);
    }
    if (std::abs(log_likelihood - previous) < tolerance * static_cast<double>(cells_.cols)) break;
    update_means();
    run_e_step();
    maximise_covariances();
  }
}

double FactorMixtureFit::compute_log_likelihood() const {
  Matrix<double> joint = joint_;
  double log_likelihood = 0;
  for (std::size_t i = 0; i < cells_.cols; ++i) {
    log_likelihood += normalise_column(joint.view(), i, 1);
  }
  return log_likelihood;
}

double FactorMixtureFit::count_parameters() const {
  const std::size_t k = sizes_.size();
  const std::size_t rank = structure_.rank;
  const auto continuous_count =
      static_cast<std::size_t>(std::count(noise_.begin(), noise_.end(), 0.0));
  return static_cast<double>(k - 1 + (k + rank + 1) * cells_.rows -
                             (get_triangle_size(rank) - rank) +
                             (structure_.has_varying_variances ? (k - 1) * continuous_count : 0));
}

}  // namespace phenostrata
