#include "base/axes.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/accumulate.h"
#include "base/eigen.h"
#include "base/random.h"

namespace phenostrata {
namespace {

constexpr std::size_t power_iteration_count = 6;
constexpr std::size_t oversampling_count = 12;  // They speed the convergence of the requested ones.

}  // namespace

std::vector<double> orthonormalise(Matrix<double>& basis, std::size_t max_count) {
  Matrix<double> gram(basis.cols(), basis.cols());
  multiply<double>(view_by_column(basis.const_view()), basis.const_view(), gram.view());
  const Spectrum spectrum = decompose_symmetric(gram.const_view());
  std::vector<double> singular_values;
  for (const double value : spectrum.values) {
    if (value > 1e-12 * spectrum.values[0] && singular_values.size() < max_count) {
      singular_values.push_back(std::sqrt(value));
    }
  }
  Matrix<double> rotation(basis.cols(), singular_values.size());
  for (std::size_t a = 0; a < rotation.rows(); ++a) {
    for (std::size_t b = 0; b < rotation.cols(); ++b) {
      rotation[a][b] = spectrum.vectors[b][a] / singular_values[b];
    }
  }
  Matrix<double> rotated(basis.rows(), singular_values.size());
  multiply<double>(view_by_row(basis.const_view()), rotation.const_view(), rotated.view());
  basis = std::move(rotated);
  return singular_values;
}

Matrix<double> Axes::project(const Matrix<double>& block) const {
  Matrix<double> out(variances.size(), block.cols());
  multiply<double>(view_by_column(directions.const_view()), block.const_view(), out.view());
  return out;
}

Axes compute_leading_axes(const std::vector<Matrix<double>>& blocks, std::size_t count,
                          const Executor& executor) {
  const std::size_t feature_count = blocks.front().rows();
  Axes axes{Matrix<double>(feature_count, std::min(feature_count, count + oversampling_count)), {}};
  Matrix<double>& basis = axes.directions;
  Random random(Seed(0).child("axes"));
  for (std::size_t j = 0; j < feature_count; ++j) {
    std::generate_n(basis[j], basis.cols(), [&] { return random.draw_normal(); });
  }
  Matrix<double> projected;
  for (std::size_t step = 1; step <= power_iteration_count && basis.cols() > 0; ++step) {
    Matrix<double> image(feature_count, basis.cols());
    double subject_count = 0;
    for (const Matrix<double>& block : blocks) {
      executor.throw_if_cancelled();
      projected.reshape(block.cols(), basis.cols());
      multiply<double>(view_by_column(block.const_view()), basis.const_view(), projected.view());
      multiply<double>(view_by_row(block.const_view()), projected.const_view(), image.view(),
                       WriteMode::accumulate);
      subject_count += static_cast<double>(block.cols());
    }
    basis = std::move(image);
    axes.variances = orthonormalise(basis, step == power_iteration_count ? count : basis.cols());
    for (double& variance : axes.variances) variance /= subject_count;
  }
  return axes;
}

double compute_noise_edge(std::size_t feature_count, std::size_t subject_count) {
  return std::pow(
      1 + std::sqrt(static_cast<double>(feature_count) / static_cast<double>(subject_count)), 2);
}

void centre_rows(View<double> rows) {
  for (std::size_t row = 0; row < rows.rows; ++row) {
    double* first = rows[row];
    const double mean =
        std::accumulate(first, first + rows.cols, 0.0) / static_cast<double>(rows.cols);
    std::for_each(first, first + rows.cols, [&](double& x) { x -= mean; });
  }
}

void standardise_rows(View<double> rows) {
  centre_rows(rows);
  for (std::size_t row = 0; row < rows.rows; ++row) {
    double* first = rows[row];
    double* last = first + rows.cols;
    const double variance =
        std::inner_product(first, last, first, 0.0) / static_cast<double>(rows.cols);
    const double scale = variance > 1e-24 ? 1 / std::sqrt(variance) : 0;
    std::for_each(first, last, [&](double& x) { x *= scale; });
  }
}

}  // namespace phenostrata
