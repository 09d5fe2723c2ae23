#include "base/eigen.h"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <numeric>

namespace phenostrata {

Spectrum decompose_symmetric(View<const double> matrix) {
  const auto size = static_cast<Eigen::Index>(matrix.rows);
  const Eigen::MatrixXd dense = Eigen::Map<const Eigen::MatrixXd, 0, Eigen::OuterStride<>>(
      matrix.data, size, size, Eigen::OuterStride<>(static_cast<Eigen::Index>(matrix.stride)));
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(dense);
  Spectrum spectrum{{}, Matrix<double>(matrix.rows, matrix.rows)};
  for (Eigen::Index from = size - 1; from >= 0; --from) {
    std::copy_n(&solver.eigenvectors()(0, from), size, spectrum.vectors[spectrum.values.size()]);
    spectrum.values.push_back(solver.eigenvalues()[from]);
  }
  return spectrum;
}

bool factorise_cholesky(View<double> matrix) {
  const auto size = static_cast<Eigen::Index>(matrix.rows);
  // Eigen is column-major, so its upper triangle is this matrix's lower one.
  Eigen::Map<Eigen::MatrixXd, 0, Eigen::OuterStride<>> mapped(
      matrix.data, size, size, Eigen::OuterStride<>(static_cast<Eigen::Index>(matrix.stride)));
  const Eigen::LLT<Eigen::Ref<Eigen::MatrixXd>, Eigen::Upper> factor(mapped);
  return factor.info() == Eigen::Success;
}

double compute_whitener(View<double> matrix, Matrix<double>& whitener) {
  factorise_cholesky(matrix);
  whitener.assign(matrix.rows, matrix.rows);
  double log_determinant = 0;
  for (std::size_t row = 0; row < matrix.rows; ++row) {
    whitener[row][row] = 1;
    for (std::size_t earlier_row = 0; earlier_row < row; ++earlier_row) {
      for (std::size_t col = 0; col <= earlier_row; ++col) {
        whitener[row][col] -= matrix[row][earlier_row] * whitener[earlier_row][col];
      }
    }
    const double inverse_pivot = 1 / matrix[row][row];
    for (std::size_t col = 0; col <= row; ++col) whitener[row][col] *= inverse_pivot;
    log_determinant += 2 * std::log(matrix[row][row]);
  }
  return log_determinant;
}

void solve_whitened(const Matrix<double>& whitener, const double* vector, double* solution) {
  const std::size_t size = whitener.rows();
  for (std::size_t row = size; row-- > 0;) {
    solution[row] = std::inner_product(whitener[row], whitener[row] + row + 1, vector, 0.0);
  }
  for (std::size_t col = 0; col < size; ++col) {
    double sum = 0;
    for (std::size_t row = col; row < size; ++row) sum += whitener[row][col] * solution[row];
    solution[col] = sum;
  }
}

}  // namespace phenostrata
