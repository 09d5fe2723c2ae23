#include "ensemble/curve.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/accumulate.h"
#include "base/eigen.h"
#include "base/products.h"
#include "cluster/factor_mixture.h"
#include "cluster/subspace.h"

namespace phenostrata {
namespace {

constexpr std::size_t knot_count = 5;  // At -2, -1, 0, 1 and 2.
constexpr std::size_t node_count = 41;
constexpr double node_spacing = 0.15;
constexpr std::size_t em_iterations = 12;  // More would let the curve thread through subtypes.
constexpr std::size_t trait_oversampling = 8;
constexpr double min_variance = 1e-4;

double get_trait(std::size_t node) {
  return (static_cast<double>(node) - (node_count - 1) / 2.0) * node_spacing;
}

// Linear interpolation between the knots, extended past the outer ones.
std::array<double, knot_count> evaluate_basis(double trait) {
  const double position = trait + (knot_count - 1) / 2.0;
  const double knot = std::clamp(std::floor(position), 0.0, knot_count - 2.0);
  std::array<double, knot_count> basis{};
  basis[static_cast<std::size_t>(knot)] = 1 - (position - knot);
  basis[static_cast<std::size_t>(knot) + 1] = position - knot;
  return basis;
}

double evaluate_spline(const std::array<double, knot_count>& basis, const double* coefficients) {
  return std::inner_product(basis.begin(), basis.end(), coefficients, 0.0);
}

// Every subject at the node of their first principal component.
Matrix<double> initialise_posterior(const Table& table, const Executor& executor) {
  Subspace subspace;
  subspace.fit(table, 1, executor);
  const float* component = subspace.get_projection(1).components[0];
  Matrix<double> posterior(node_count, table.rows);
  for (std::size_t i = 0; i < table.rows; ++i) {
    const double node = std::round((component[i] - get_trait(0)) / node_spacing);
    posterior[static_cast<std::size_t>(std::clamp(node, 0.0, node_count - 1.0))][i] = 1;
  }
  return posterior;
}

// One EM iteration, with the trait on a grid of nodes.
void update_curve(const Matrix<double>& cells, Matrix<double>& posterior,
                  Matrix<double>& coefficients) {
  const std::size_t n = cells.cols();
  Matrix<double> sums(node_count, cells.rows());
  compute_dot_products(posterior.const_view(), cells.const_view(), sums.view());
  Matrix<double> information(knot_count, knot_count), whitener;
  coefficients.assign(cells.rows(), knot_count);
  for (std::size_t node = 0; node < node_count; ++node) {
    const auto basis = evaluate_basis(get_trait(node));
    const double size = std::accumulate(posterior[node], posterior[node] + n, 1e-3);
    for (std::size_t a = 0; a < knot_count; ++a) {
      for (std::size_t b = 0; b <= a; ++b) information[a][b] += size * basis[a] * basis[b];
      for (std::size_t j = 0; j < cells.rows(); ++j) coefficients[j][a] += basis[a] * sums[node][j];
    }
  }
  compute_whitener(information.view(), whitener);
  std::vector<double> constants(node_count);
  for (std::size_t j = 0; j < cells.rows(); ++j) {
    std::array<double, knot_count> solution{};
    solve_whitened(whitener, coefficients[j], solution.data());
    const double squares = std::inner_product(cells[j], cells[j] + n, cells[j], 0.0) -
                           evaluate_spline(solution, coefficients[j]);
    const double variance = std::max(squares / static_cast<double>(n), min_variance);
    std::copy(solution.begin(), solution.end(), coefficients[j]);
    for (std::size_t node = 0; node < node_count; ++node) {
      const double mean = evaluate_spline(evaluate_basis(get_trait(node)), coefficients[j]);
      sums[node][j] = mean / variance;
      constants[node] -= mean * mean / (2 * variance);
    }
  }
  for (std::size_t node = 0; node < node_count; ++node) {
    std::fill_n(posterior[node], n, constants[node] - get_trait(node) * get_trait(node) / 2);
  }
  multiply<double>(view_by_row(sums.const_view()), cells.const_view(), posterior.view(),
                   WriteMode::accumulate);
  for (std::size_t i = 0; i < n; ++i) normalise_column(posterior.view(), i, 1);
}

}  // namespace

CurvedContinuum::CurvedContinuum(const Table& table, Seed seed, const Executor& executor)
    : observed_(&table), residuals_(table.cols(), table.rows) {
  for (std::size_t j = 0; j < table.cols(); ++j) {
    std::copy_n(table.cells[j], table.rows, residuals_[j]);
  }
  Matrix<double> posterior = initialise_posterior(table, executor);
  for (std::size_t iteration = 0; iteration < em_iterations; ++iteration) {
    executor.throw_if_cancelled();
    update_curve(residuals_, posterior, coefficients_);
  }
  // Residuals from a posterior draw have the model's variance. Those from the mean have less.
  Matrix<double> by_subject;
  transpose(posterior.const_view(), by_subject);
  Random random(seed);
  for (std::size_t i = 0; i < table.rows; ++i) {
    const auto basis =
        evaluate_basis(get_trait(random.draw_weighted_index(by_subject[i], node_count)));
    for (std::size_t j = 0; j < table.cols(); ++j) {
      residuals_[j][i] -= evaluate_spline(basis, coefficients_[j]);
    }
  }
}

void CurvedContinuum::draw(Seed seed, TableBuffer& cohort) const {
  const std::size_t n = observed_->rows;
  cohort.reshape(*observed_->schema, n);
  Random random(seed);
  // Order statistics of a larger sample. Otherwise sampling variation in the traits' variance would
  // hide subtypes.
  std::vector<double> traits(trait_oversampling * n);
  std::generate(traits.begin(), traits.end(), [&] { return random.draw_normal(); });
  std::sort(traits.begin(), traits.end());
  for (std::size_t i = 0; i < n; ++i) {
    const double trait = traits[i * trait_oversampling + random.draw_index(trait_oversampling)];
    const auto basis = evaluate_basis(std::clamp(trait, get_trait(0), -get_trait(0)));
    for (std::size_t j = 0; j < residuals_.rows(); ++j) {
      cohort[j][i] = evaluate_spline(basis, coefficients_[j]) + residuals_[j][random.draw_index(n)];
    }
  }
}

}  // namespace phenostrata
