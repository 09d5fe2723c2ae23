#include "cluster/factor_mixture.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/accumulate.h"
#include "base/column.h"
#include "base/eigen.h"
#include "base/pack_math.h"
#include "base/triangle.h"

namespace phenostrata {
namespace {

struct SubtractMean {
  // Sets each subject's weighted sum of squares in `distances`, and their count of missing values.
  template <int Bytes>
  PHENOSTRATA_INLINE static void run(View<const double> cells, const double* mean,
                                     const double* precisions, View<double> residuals,
                                     View<double> is_observed, double* distances, double* counts) {
    using P = Pack<double, Bytes>;
    for (std::size_t j = 0; j < cells.rows; ++j) {
      for (std::size_t i = 0; i < get_padded_size(cells.cols); i += P::lanes) {
        const P cell = P::load(cells[j] + i);
        const P residual = if_observed(cell, cell - mean[j]);
        const P observed = if_observed(cell, P(1.0));
        residual.store(residuals[j] + i);
        observed.store(is_observed[j] + i);
        (residual * residual * precisions[j]).add_to(distances + i);
        (1.0 - observed).add_to(counts + i);
      }
    }
  }
};

}  // namespace

double FactorScorer::factorise(View<const double> sums, std::size_t subject,
                               Matrix<double>& whitener) {
  const std::size_t rank = precision_.rows();
  for (std::size_t a = 0, term = 0; a < rank; ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      precision_[a][b] = sums[term++][subject] + (a == b ? 1 : 0);
    }
  }
  return sums[sums.rows - 1][subject] + compute_whitener(precision_.view(), whitener);
}

void FactorScorer::prepare(const FactorMixture& model, std::size_t component) {
  const std::size_t rank = model.loadings.rows();
  const std::size_t p = model.means.cols();
  mean_.assign(model.means[component], model.means[component] + p);
  precisions_.resize(p);
  weighted_loadings_.reshape(rank, p);
  cell_terms_.reshape(get_triangle_size(rank) + 1, p);
  for (std::size_t j = 0; j < p; ++j) {
    precisions_[j] = 1 / model.variances[component][j];
    for (std::size_t a = 0, term = 0; a < rank; ++a) {
      weighted_loadings_[a][j] = model.loadings[a][j] * precisions_[j];
      for (std::size_t b = 0; b <= a; ++b) {
        cell_terms_[term++][j] = weighted_loadings_[a][j] * model.loadings[b][j];
      }
    }
    cell_terms_[get_triangle_size(rank)][j] = std::log(2 * M_PI / precisions_[j]);
  }
  precision_.assign(rank, rank);
  projection_.resize(rank);
  is_observed_.assign(p, 1, 1);
  sums_.reshape(cell_terms_.rows(), 1);
  multiply<double>(view_by_row(cell_terms_.const_view()), is_observed_.const_view(), sums_.view());
  complete_constant_ = factorise(sums_.const_view(), 0, complete_whitener_);
}

// By the Woodbury identity, on each subject's observed features.
void FactorScorer::score(View<const double> cells) {
  const std::size_t rank = precision_.rows();
  const std::size_t n = cells.cols;
  residuals_.reshape(cells.rows, n);
  is_observed_.reshape(cells.rows, n);
  distances_.assign(get_padded_size(n), 0);
  std::vector<double>& missing_counts = log_densities_;
  missing_counts.assign(get_padded_size(n), 0);
  dispatch<SubtractMean>(cells, mean_.data(), precisions_.data(), residuals_.view(),
                         is_observed_.view(), distances_.data(), missing_counts.data());
  factors_.reshape(rank, n);
  multiply<double>(view_by_row(weighted_loadings_.const_view()), residuals_.const_view(),
                   factors_.view());
  if (std::any_of(missing_counts.data(), missing_counts.data() + n,
                  [](double x) { return x > 0; })) {
    sums_.reshape(cell_terms_.rows(), n);
    multiply<double>(view_by_row(cell_terms_.const_view()), is_observed_.const_view(),
                     sums_.view());
  }
  for (std::size_t i = 0; i < n; ++i) {
    const bool is_complete = missing_counts[i] == 0;
    const double constant =
        is_complete ? complete_constant_ : factorise(sums_.const_view(), i, whitener_);
    for (std::size_t a = 0; a < rank; ++a) projection_[a] = factors_[a][i];
    solve_whitened(is_complete ? complete_whitener_ : whitener_, projection_.data(),
                   projection_.data());
    for (std::size_t a = 0; a < rank; ++a) {
      distances_[i] -= projection_[a] * std::exchange(factors_[a][i], projection_[a]);
    }
    log_densities_[i] = -(constant + distances_[i]) / 2;
  }
}

double normalise_column(View<double> log_densities, std::size_t subject, double temperature) {
  double maximum = log_densities[0][subject];
  for (std::size_t c = 1; c < log_densities.rows; ++c) {
    maximum = std::max(maximum, log_densities[c][subject]);
  }
  double total = 0;
  for (std::size_t c = 0; c < log_densities.rows; ++c) {
    double& cell = log_densities[c][subject];
    total += cell = std::exp(std::max((cell - maximum) / temperature, -200.0));
  }
  for (std::size_t c = 0; c < log_densities.rows; ++c) log_densities[c][subject] /= total;
  return maximum + std::log(total);
}

FactorMemberships predict_factor_mixture(
    const FactorMixture& model, double temperature, std::size_t subject_count,
    const Executor& executor, const std::function<void(std::size_t, View<double>)>& load) {
  struct Workspace {
    std::vector<FactorScorer> scorers;
    Matrix<double> cells;
  };
  const std::size_t k = model.proportions.size();
  FactorMemberships result{Matrix<double>(k, subject_count), Labels(subject_count, 0),
                           std::vector<double>(subject_count)};
  std::vector<Workspace> workspaces(executor.worker_count());
  executor.parallel_blocks(
      subject_count, 128, [&](std::size_t first, std::size_t count, std::size_t worker) {
        auto& [scorers, cells] = workspaces[worker];
        for (std::size_t c = scorers.size(); c < k; ++c) scorers.emplace_back().prepare(model, c);
        cells.assign(model.means.cols(), count);
        load(first, cells.view());
        std::vector<double> observed_counts(count, 0);
        for (std::size_t j = 0; j < cells.rows(); ++j) {
          count_observed({cells[j], count}, observed_counts.data());
        }
        const View<double> joint = result.probabilities.view().col_range(first, count);
        for (std::size_t c = 0; c < k; ++c) {
          scorers[c].score(cells.const_view());
          const double log_proportion = std::log(model.proportions[c]);
          for (std::size_t i = 0; i < count; ++i) {
            joint[c][i] = log_proportion + scorers[c].log_densities()[i];
            std::int32_t& label = result.labels[first + i];
            if (joint[c][i] > joint[static_cast<std::size_t>(label)][i]) {
              label = static_cast<std::int32_t>(c);
            }
          }
        }
        for (std::size_t i = 0; i < count; ++i) {
          const double distance =
              scorers[static_cast<std::size_t>(result.labels[first + i])].squared_distances()[i];
          result.surprisal[first + i] =
              (distance - observed_counts[i]) / std::sqrt(2 * std::max(observed_counts[i], 1.0));
          normalise_column(joint, i, temperature);
        }
      });
  return result;
}

}  // namespace phenostrata
