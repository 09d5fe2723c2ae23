#include "base/leading_eigen.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/accumulate.h"
#include "base/axes.h"
#include "base/products.h"
#include "base/random.h"

namespace phenostrata {
namespace {

constexpr std::size_t oversampling_count = 3;  // They speed the convergence of the requested ones.
constexpr std::size_t max_direct_size = 64;
constexpr std::size_t max_iterations = 500;
constexpr double rounding_error = 1e-14;

// Scales each row to length 1, so that a short one is not mistaken for rounding error.
void normalise_rows(View<double> rows) {
  for (std::size_t row = 0; row < rows.rows; ++row) {
    double* first = rows[row];
    const double length = std::sqrt(std::inner_product(first, first + rows.cols, first, 0.0));
    const double scale = length > 1e-100 ? 1 / length : 0;
    std::for_each(first, first + rows.cols, [&](double& x) { x *= scale; });
  }
}

// Orthonormal rows, added a block at a time.
class Basis {
 public:
  Basis(std::size_t max_count, std::size_t size) : rows_(max_count, size) {}

  // `rows` are orthonormal already.
  void restart(View<const double> rows) {
    count_ = rows.rows;
    std::copy(rows[0], rows[count_], rows_[0]);
  }
  [[nodiscard]] View<const double> const_view() const {
    return rows_.const_view().row_range(0, count_);
  }

  // Adds the part of the span of `vectors` that is new. A second projection removes the first's
  // rounding error, and a direction that it halves held nothing else.
  void extend(View<const double> vectors) {
    copy_matrix(vectors, block_);
    project_out_basis();
    normalise_rows(block_.view());
    if (orthonormalise_block().empty()) return;
    project_out_basis();
    const std::vector<double> lengths = orthonormalise_block();
    for (std::size_t row = 0; row < lengths.size() && lengths[row] > 0.5; ++row) {
      std::copy_n(block_[row], block_.cols(), rows_[count_++]);
    }
  }

 private:
  void project_out_basis() {
    coefficients_.assign(block_.rows(), count_);
    compute_dot_products(block_.const_view(), const_view(), coefficients_.view());
    std::for_each(coefficients_[0], coefficients_[block_.rows()], [](double& x) { x = -x; });
    multiply<double>(view_by_row(coefficients_.const_view()), const_view(), block_.view(),
                     WriteMode::accumulate);
  }

  std::vector<double> orthonormalise_block() {
    transpose(block_.const_view(), columns_);
    std::vector<double> singular_values = orthonormalise(columns_, columns_.cols());
    transpose(columns_.const_view(), block_);
    return singular_values;
  }

  Matrix<double> rows_, block_, columns_, coefficients_;
  std::size_t count_ = 0;
};

// Turns each image into its vector's residual, or 0 if that is within `tolerance`. Returns whether
// the first `count` have converged.
bool compute_residuals(const Spectrum& spectrum, std::size_t count, double tolerance,
                       Matrix<double>& images) {
  bool is_converged = true;
  for (std::size_t a = 0; a < images.rows(); ++a) {
    double squares = 0;
    for (std::size_t i = 0; i < images.cols(); ++i) {
      images[a][i] -= spectrum.values[a] * spectrum.vectors[a][i];
      squares += images[a][i] * images[a][i];
    }
    const bool is_solved = std::sqrt(squares) <= tolerance * spectrum.values[a] + rounding_error;
    if (is_solved) std::fill_n(images[a], images.cols(), 0.0);
    is_converged = is_converged && (is_solved || a >= count);
  }
  return is_converged;
}

Matrix<double> make_identity(std::size_t rows, std::size_t cols) {
  Matrix<double> identity(rows, cols);
  for (std::size_t a = 0; a < rows; ++a) identity[a][a] = 1;
  return identity;
}

}  // namespace

std::optional<Spectrum> find_leading_eigenvectors(const MatrixProduct& multiply_by_matrix,
                                                  std::size_t size, std::size_t count,
                                                  double tolerance, const Executor& executor) {
  const std::size_t width = count + oversampling_count;
  if (size <= std::max(max_direct_size, 4 * width)) {
    Matrix<double> dense(size, size);
    multiply_by_matrix(make_identity(size, size).const_view(), dense.view());
    return decompose_symmetric(dense.const_view());
  }
  Spectrum spectrum{{}, Matrix<double>(width, size)};
  Matrix<double> residuals(width, size);
  Random random(Seed(0).child("eigen"));
  for (std::size_t a = 0; a < width; ++a) {
    std::generate_n(residuals[a], size, [&] { return random.draw_normal(); });
  }
  Basis basis(3 * width, size);
  Matrix<double> images(3 * width, size);
  Matrix<double> rotated;
  Matrix<double> reduced;
  for (std::size_t iteration = 0; iteration < max_iterations; ++iteration) {
    executor.throw_if_cancelled();
    const std::size_t previous_size = basis.const_view().rows;
    basis.extend(residuals.const_view());
    const std::size_t basis_size = basis.const_view().rows;
    multiply_by_matrix(basis.const_view().row_range(previous_size, basis_size - previous_size),
                       images.view().row_range(previous_size, basis_size - previous_size));
    reduced.reshape(basis_size, basis_size);
    compute_dot_products<double>(images.const_view().row_range(0, basis_size), basis.const_view(),
                                 reduced.view());
    const Spectrum ritz_pairs = decompose_symmetric(reduced.const_view());
    // The best vectors stay, with the last ones. Choosing them in the basis's own coordinates keeps
    // their images exact without another product.
    Basis restart_basis(2 * width, basis_size);
    restart_basis.restart(ritz_pairs.vectors.const_view().row_range(0, width));
    restart_basis.extend(make_identity(width, basis_size).const_view());
    rotated.reshape(restart_basis.const_view().rows, size);
    multiply<double>(view_by_row(restart_basis.const_view()), basis.const_view(), rotated.view());
    basis.restart(rotated.const_view());
    std::copy(rotated[0], rotated[width], spectrum.vectors[0]);
    multiply<double>(view_by_row(restart_basis.const_view()),
                     images.const_view().row_range(0, basis_size), rotated.view());
    std::copy(rotated[0], rotated[rotated.rows()], images[0]);
    std::copy(rotated[0], rotated[width], residuals[0]);
    spectrum.values = ritz_pairs.values;
    if (compute_residuals(spectrum, count, tolerance, residuals)) return spectrum;
  }
  return std::nullopt;
}

}  // namespace phenostrata
