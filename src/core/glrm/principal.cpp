#include "glrm/principal.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/accumulate.h"
#include "base/leading_eigen.h"
#include "base/products.h"

namespace phenostrata {
namespace {

// Past this, all the cross-products take longer than a few dozen passes over the data.
constexpr std::size_t max_gram_size = 700;
constexpr std::size_t row_partition_count = 8;  // Summed in order, whatever the number of threads.
constexpr std::size_t rows_per_block = 64;      // A block's columns stay in the cache.
constexpr std::size_t rows_per_strip = 32;
// Squaring the data loses the components that are this much weaker than the total.
constexpr double min_variance_ratio = 1e-9;

bool is_pca_model(const Glrm& model) {
  const auto is_quadratic = [](const Term& term) { return term.loss == Loss::quadratic; };
  return model.x_penalty.kind == Penalty::Kind::none &&
         model.y_penalty.kind == Penalty::Kind::none &&
         std::all_of(model.terms.begin(), model.terms.end(), is_quadratic);
}

// The weighted responses, with one row for each subject if the table is `is_tall`, or else each
// feature.
Matrix<double> build_data_matrix(const Glrm& model, const Table& table, bool is_tall,
                                 const Executor& executor) {
  Matrix<double> data;
  data.reshape(std::max(table.rows, table.cols()), std::min(table.rows, table.cols()));
  const std::size_t step = is_tall ? data.const_view().stride : 1;
  executor.parallel_blocks(
      data.rows(), rows_per_block, [&](std::size_t first, std::size_t count, auto) {
        std::fill(data[first], data[first + count], 0.0);
        const Range features = is_tall ? Range{0, table.cols()} : Range{first, first + count};
        const Range subjects = is_tall ? Range{first, first + count} : Range{0, table.rows};
        for (std::size_t j = features.first; j < features.last; ++j) {
          const double centre = model.terms[j].centre;
          const double scale_factor = std::sqrt(model.terms[j].weight) / model.terms[j].scale;
          const double* cells = table.cells[j];
          double* out = is_tall ? data[0] + j : data[j];
          for (std::size_t i = subjects.first; i < subjects.last; ++i) {
            out[i * step] = (cells[i] - centre) * scale_factor;
          }
        }
      });
  return data;
}

// The product of every two columns.
Matrix<double> compute_gram_matrix(View<const double> data, const Executor& executor) {
  const std::size_t size = data.cols;
  Matrix<double> products(size, size);
  executor.parallel_blocks(
      size, rows_per_strip, [&](std::size_t first_col, std::size_t count, auto) {
        const View<double> strip =
            products.view().row_range(first_col, count).col_range(first_col, size - first_col);
        for (std::size_t first = 0; first < data.rows; first += rows_per_block) {
          executor.throw_if_cancelled();
          const View<const double> block =
              data.row_range(first, std::min(rows_per_block, data.rows - first))
                  .col_range(first_col, size - first_col);
          multiply<double>(view_by_column(block), block, strip, WriteMode::accumulate);
        }
        for (std::size_t col = first_col + count; col < size; ++col) {
          for (std::size_t row = first_col; row < first_col + count; ++row) {
            products[col][row] = products[row][col];
          }
        }
      });
  return products;
}

// `vectors` times the cross-products, which are never formed.
void multiply_implicit_gram(View<const double> data, View<const double> vectors,
                            View<double> images, const Executor& executor) {
  constexpr std::size_t block_rows = row_padding;
  std::array<Matrix<double>, row_partition_count> parts;
  executor.parallel_for(parts.size(), [&](std::size_t partition, std::size_t /*worker*/) {
    Matrix<double> projections(block_rows, vectors.rows);
    parts[partition].assign(vectors.rows, data.cols);
    for (std::size_t first = partition * block_rows; first < data.rows;
         first += parts.size() * block_rows) {
      const View<const double> block =
          data.row_range(first, std::min(block_rows, data.rows - first));
      compute_dot_products(block, vectors, projections.view());
      multiply<double>(view_by_column(projections.const_view()), block, parts[partition].view(),
                       WriteMode::accumulate);
    }
  });
  std::fill(images[0], images[images.rows], 0.0);
  for (const Matrix<double>& part : parts) add_matrix(images, part.const_view());
}

// The eigenvalues are proportions of the `total` sum of squares.
std::optional<Spectrum> compute_principal_axes(View<const double> data, double total,
                                               std::size_t count, double tolerance,
                                               const Executor& executor) {
  const bool forms_gram = data.cols <= max_gram_size;
  const Matrix<double> products =
      forms_gram ? compute_gram_matrix(data, executor) : Matrix<double>();
  const auto multiply_by_matrix = [&](View<const double> vectors, View<double> images) {
    forms_gram ? multiply<double>(view_by_row(vectors), products.const_view(), images)
               : multiply_implicit_gram(data, vectors, images, executor);
    std::for_each(images[0], images[images.rows], [&](double& cell) { cell *= 1 / total; });
  };
  // The objective's error is about a residual's square. The axes need more care than it does.
  return find_leading_eigenvectors(multiply_by_matrix, data.cols, count, std::sqrt(tolerance) / 100,
                                   executor);
}

}  // namespace

std::optional<GlrmFit> fit_principal(const Glrm& initial_model, const Table& table,
                                     double tolerance, const Executor& executor) {
  if (std::min(table.rows, table.cols()) < initial_model.rank || !is_pca_model(initial_model)) {
    return std::nullopt;
  }
  const bool is_tall = table.rows >= table.cols();
  const Matrix<double> data = build_data_matrix(initial_model, table, is_tall, executor);
  // The padding is 0, so the rows can be read as one. A missing value makes the total NaN.
  const View<const double> cells{data[0], 1, data.rows() * data.const_view().stride, 0};
  double total = 0;
  compute_dot_products<double>(cells, cells, {&total, 1, 1, 1});
  if (!(total > 1e-200 && total < 1e300)) return std::nullopt;
  const std::optional<Spectrum> spectrum =
      compute_principal_axes(data.const_view(), total, initial_model.rank, tolerance, executor);
  if (!spectrum || spectrum->values[initial_model.rank - 1] < min_variance_ratio) {
    return std::nullopt;
  }

  Matrix<double> axes = spectrum->vectors;
  if (!is_tall) {
    axes.reshape(initial_model.rank, table.cols());
    compute_dot_products(spectrum->vectors.const_view().row_range(0, initial_model.rank),
                         data.const_view(), axes.view());
  }
  GlrmFit fit{initial_model, {}, {}};
  double unexplained = 1;
  for (std::size_t a = 0; a < initial_model.rank; ++a) {
    unexplained -= spectrum->values[a];
    fit.score_norms.push_back(std::sqrt(spectrum->values[a] * total));
    const double length = is_tall ? 1 : fit.score_norms[a];
    for (std::size_t j = 0; j < table.cols(); ++j) {
      fit.model.y[j][a] = axes[a][j] / (length * std::sqrt(initial_model.terms[j].weight));
    }
  }
  fit.runs.push_back({{std::max(unexplained, 0.0) * total}, true});
  return fit;
}

}  // namespace phenostrata
