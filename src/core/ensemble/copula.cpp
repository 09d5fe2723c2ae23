#include "ensemble/copula.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/accumulate.h"
#include "base/axes.h"
#include "base/eigen.h"
#include "base/products.h"
#include "distance/points.h"

namespace phenostrata {
namespace {

constexpr std::size_t matching_iteration_count = 6;
constexpr std::size_t subjects_per_iteration = 20000;
constexpr std::size_t max_draws_per_iteration = 64;
constexpr std::size_t rank_bin_count = 2048;  // Latent values are ranked to within 0.005.
constexpr float max_latent_value = 5;
constexpr std::size_t whitened_axis_count = 12;

// `features` has one standardised row a feature.
Matrix<double> compute_correlations(const Matrix<double>& features) {
  Matrix<double> subjects;
  transpose(features.const_view(), subjects);
  Matrix<double> correlations(features.rows(), features.rows());
  multiply<double>(view_by_row(features.const_view()), subjects.const_view(), correlations.view());
  for (std::size_t row = 0; row < correlations.rows(); ++row) {
    std::for_each(correlations[row], correlations[row] + correlations.cols(),
                  [&](double& sum) { sum /= static_cast<double>(features.cols()); });
  }
  return correlations;
}

// Gives `rows` exactly mean 0, variance 1 and no correlation. Otherwise the leading axes would
// differ in spread from one null to the next, and that hides subtypes.
void whiten(View<float> rows, Copula::WhiteningWorkspace& workspace) {
  auto& [centred, scatter, whitener, whitened] = workspace;
  const std::size_t count = rows.rows;
  copy_matrix<double, float>(rows, centred);
  centre_rows(centred.view());
  scatter.reshape(count, count);
  compute_dot_products(centred.const_view(), centred.const_view(), scatter.view());
  compute_whitener(scatter.view(), whitener);
  whitened.reshape(count, rows.cols);
  multiply<double>(view_by_row(whitener.const_view()), centred.const_view(), whitened.view());
  const double scale = std::sqrt(static_cast<double>(rows.cols));
  for (std::size_t a = 0; a < count; ++a) {
    std::transform(whitened[a], whitened[a] + rows.cols, rows[a],
                   [&](double x) { return static_cast<float>(x * scale); });
  }
}

// Each subject's score on the cohort's first principal axis.
std::vector<double> compute_first_component(const Table& table, const Executor& executor) {
  Points<double> points;
  points.load(table, Metric::squared_euclidean);
  std::vector<Matrix<double>> features{points.coordinates()};
  standardise_rows(features[0].view());
  const Matrix<double> scores = compute_leading_axes(features, 1, executor).project(features[0]);
  std::vector<double> axis(table.rows, 0);
  if (scores.rows() > 0) std::copy_n(scores[0], table.rows, axis.begin());
  return axis;
}

}  // namespace

// A copula needs an order. Nominal levels take that of their subjects along the main axis.
void Copula::order_nominal_levels(const Executor& executor) {
  const Table& table = *observed_;
  level_scores_.resize(table.cols());
  std::vector<double> axis;
  for (std::size_t col = 0; col < table.cols(); ++col) {
    const Column& column = table.column(col);
    if (column.type != ColumnType::nominal) continue;
    if (axis.empty()) axis = compute_first_component(table, executor);
    std::vector<double>& scores = level_scores_[col];
    scores.assign(column.levels.size(), 0);
    std::vector<double> counts(scores.size(), 0);
    for (std::size_t i = 0; i < table.rows; ++i) {
      const std::size_t level = find_nearest_level(column.levels, table.cells[col][i]);
      scores[level] += (axis[i] - scores[level]) / ++counts[level];
    }
  }
}

double Copula::get_numeric_score(std::size_t col, double cell) const {
  const Column& column = observed_->column(col);
  if (level_scores_[col].empty()) return column.scale_value(cell);
  return level_scores_[col][find_nearest_level(column.levels, cell)];
}

Matrix<double> Copula::standardise_table(const Table& table) const {
  Matrix<double> features(table.cols(), table.rows);
  for (std::size_t col = 0; col < table.cols(); ++col) {
    std::transform(table.cells[col], table.cells[col] + table.rows, features[col],
                   [&](double cell) { return get_numeric_score(col, cell); });
  }
  standardise_rows(features.view());
  return features;
}

// Adjusted correlations need not be valid, and with p > n even observed ones are singular. So
// this keeps the positive eigenvalues and restores the unit diagonal.
void Copula::set_latent(const Matrix<double>& correlations) {
  const Spectrum spectrum = decompose_symmetric(correlations.const_view());
  const std::size_t rank = static_cast<std::size_t>(std::count_if(
      spectrum.values.begin(), spectrum.values.end(), [](double value) { return value > 1e-8; }));
  root_.assign(correlations.rows(), rank);
  for (std::size_t col = 0; col < root_.rows(); ++col) {
    double variance = 1e-12;
    for (std::size_t a = 0; a < rank; ++a) {
      variance += spectrum.values[a] * spectrum.vectors[a][col] * spectrum.vectors[a][col];
    }
    for (std::size_t a = 0; a < rank; ++a) {
      root_[col][a] =
          static_cast<float>(spectrum.vectors[a][col] * std::sqrt(spectrum.values[a] / variance));
    }
  }
  mixing_.assign(std::min(rank, traits_.scores.rows()), traits_.scores.rows());
  for (std::size_t a = 0; a < mixing_.rows(); ++a) {
    for (std::size_t trait = 0; trait < mixing_.cols(); ++trait) {
      mixing_[a][trait] = std::inner_product(
          spectrum.vectors[a], spectrum.vectors[a] + root_.rows(), traits_.directions[trait], 0.0);
    }
  }
}

// Puts independently shuffled traits on the leading axes. What they leave of each stays Gaussian.
void Copula::add_trait_scores(Random& random, Workspace& workspace) const {
  const std::size_t n = observed_->rows;
  for (std::size_t a = 0; a < mixing_.rows(); ++a) {
    const double explained =
        std::inner_product(mixing_[a], mixing_[a] + mixing_.cols(), mixing_[a], 0.0);
    const auto residual_scale = static_cast<float>(std::sqrt(std::max(1 - explained, 1e-4)));
    std::for_each(workspace.noise[a], workspace.noise[a] + n,
                  [&](float& x) { x *= residual_scale; });
  }
  for (std::size_t trait = 0; trait < mixing_.cols(); ++trait) {
    random.sample_indices(n, n, workspace.order);
    for (std::size_t a = 0; a < mixing_.rows(); ++a) {
      for (std::size_t i = 0; i < n; ++i) {
        workspace.noise[a][i] +=
            static_cast<float>(mixing_[a][trait] * traits_.scores[trait][workspace.order[i]]);
      }
    }
  }
}

// Coarse or skewed margins weaken correlations, so the latent ones are raised until the draws'
// match those observed.
Copula::Copula(const Table& table, TraitShape shape, Seed seed, const Executor& executor)
    : observed_(&table), margins_(table.cols(), table.rows) {
  order_nominal_levels(executor);
  const std::size_t p = table.cols();
  for (std::size_t col = 0; col < p; ++col) {
    std::copy_n(table.cells[col], table.rows, margins_[col]);
    std::sort(margins_[col], margins_[col] + table.rows, [&](double a, double b) {
      return std::pair(get_numeric_score(col, a), a) < std::pair(get_numeric_score(col, b), b);
    });
  }
  const Matrix<double> features = standardise_table(table);
  const Matrix<double> target = compute_correlations(features);
  if (shape == TraitShape::observed) traits_ = estimate_unimodal_traits(features, target);
  Matrix<double> latent = target;
  std::vector<Matrix<double>> drawn_correlations(
      std::clamp<std::size_t>(subjects_per_iteration / table.rows, 2, max_draws_per_iteration));
  std::vector<Workspace> workspaces(executor.worker_count());
  for (std::size_t iteration = 0; iteration < matching_iteration_count; ++iteration) {
    set_latent(latent);
    executor.parallel_for(drawn_correlations.size(), [&](std::size_t index, std::size_t worker) {
      draw(seed.child("round", iteration).child("draw", index), workspaces[worker]);
      drawn_correlations[index] =
          compute_correlations(standardise_table(workspaces[worker].table.table()));
    });
    for (std::size_t a = 0; a < p; ++a) {
      for (std::size_t b = 0; b < p; ++b) {
        double mean = 0;
        for (const Matrix<double>& correlations : drawn_correlations) {
          mean += correlations[a][b] / static_cast<double>(drawn_correlations.size());
        }
        latent[a][b] = std::clamp(latent[a][b] + target[a][b] - mean, -1.0, 1.0);
      }
    }
  }
  set_latent(latent);
}

void Copula::draw(Seed seed, Workspace& workspace) const {
  auto& [noise, latent, whitening, order, bins, next_rank, table] = workspace;
  const std::size_t n = observed_->rows;
  Random random(seed);
  noise.assign(root_.cols(), n);
  for (std::size_t a = 0; a < noise.rows(); ++a) {
    std::generate_n(noise[a], n, [&] { return static_cast<float>(random.draw_normal()); });
  }
  add_trait_scores(random, workspace);
  whiten(noise.view().row_range(0, std::min({noise.rows(), whitened_axis_count, n / 4})),
         whitening);
  latent.reshape(root_.rows(), n);
  multiply<float>(view_by_row(root_.const_view()), noise.const_view(), latent.view());

  // A counting sort assigns each column's observed values in the order of its latent ones.
  table.reshape(*observed_->schema, n);
  bins.resize(n);
  for (std::size_t col = 0; col < latent.rows(); ++col) {
    next_rank.assign(rank_bin_count + 2, 0);
    for (std::size_t i = 0; i < n; ++i) {
      const float shifted_value =
          std::clamp(latent[col][i], -max_latent_value, max_latent_value) + max_latent_value;
      bins[i] =
          static_cast<std::uint32_t>(shifted_value * (rank_bin_count / (2 * max_latent_value)));
      ++next_rank[bins[i] + 1];
    }
    std::partial_sum(next_rank.begin(), next_rank.end(), next_rank.begin());
    for (std::size_t i = 0; i < n; ++i) table[col][i] = margins_[col][next_rank[bins[i]]++];
  }
}

}  // namespace phenostrata
