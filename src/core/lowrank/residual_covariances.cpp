#include "lowrank/residual_covariances.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/accumulate.h"

namespace phenostrata {
namespace {

// The search is over all pairs, so it has limits. Past `max_cell_count`, it takes spaced blocks.
constexpr std::size_t max_column_count = 3000;
constexpr std::size_t max_cell_count = 16000000;
constexpr std::size_t columns_per_task = 32;

struct Candidate {
  std::size_t column, item;
};

// A response style is too weak a signal to have residual covariances of its own.
std::vector<Candidate> list_candidates(const FactorModel& model) {
  std::vector<Candidate> candidates;
  for (std::size_t index = 0, first = 0; index < model.items.size(); ++index) {
    const Item& item = model.items[index];
    for (std::size_t c = 0; c < (item.has_response_style() ? 1 : item.width()); ++c) {
      candidates.push_back({first + c, index});
    }
    first += item.width();
  }
  return candidates;
}

// One row per subject, and one column per candidate.
struct Residuals {
  Matrix<float> gradients, squared_gradients, hessians, is_observed;
  Matrix<float> covariances;  // Each subject's triangle.

  Residuals(const FactorModel& model, const std::vector<SubjectBlock>& blocks,
            const std::vector<Candidate>& candidates, std::size_t cells, const Executor& executor) {
    const std::size_t width = candidates.size() + get_triangle_size(model.loadings.rank()) / 4;
    const std::size_t block_stride = blocks.size() * subjects_per_block * width / cells + 1;
    const std::size_t block_count = (blocks.size() + block_stride - 1) / block_stride;
    for (Matrix<float>* part : {&gradients, &squared_gradients, &hessians, &is_observed}) {
      part->assign(block_count * subjects_per_block, candidates.size());
    }
    covariances.assign(block_count * subjects_per_block, get_triangle_size(model.loadings.rank()));
    const SubjectUpdater updater(model);
    std::vector<LikelihoodTerms> workspaces(executor.worker_count());
    executor.parallel_for(block_count, [&](std::size_t b, std::size_t worker) {
      const SubjectBlock& block = blocks[b * block_stride];
      LikelihoodTerms& likelihood_terms = workspaces[worker];
      updater.project(block.scores, likelihood_terms);
      differentiate_likelihood(model.items, block.observations.const_view(), likelihood_terms,
                               nullptr);
      for (std::size_t i = 0; i < block.scores.size(); ++i) {
        const std::size_t row = b * subjects_per_block + i;
        for (std::size_t j = 0; j < candidates.size(); ++j) {
          gradients[row][j] = likelihood_terms.gradients[candidates[j].column][i];
          squared_gradients[row][j] = gradients[row][j] * gradients[row][j];
          hessians[row][j] = likelihood_terms.hessians[candidates[j].column][i];
          is_observed[row][j] = static_cast<float>(hessians[row][j] > 0);
        }
        for (std::size_t t = 0; t < covariances.cols(); ++t) {
          covariances[row][t] = block.scores.covariances[t][i];
        }
      }
    });
  }
};

// Row j is S w_j, where S is the mean covariance of the scores of the subjects with j observed.
Matrix<float> project_score_covariances(const Gaussians& loadings,
                                        const std::vector<Candidate>& candidates,
                                        const Residuals& residuals) {
  Matrix<float> triangles(candidates.size(), residuals.covariances.cols());
  multiply<float>(view_by_column(residuals.hessians.const_view()),
                  residuals.covariances.const_view(), triangles.view());
  Matrix<float> projected_covariances(candidates.size(), loadings.rank());
  for (std::size_t j = 0; j < candidates.size(); ++j) {
    float weight = 1e-6F;
    for (std::size_t i = 0; i < residuals.hessians.rows(); ++i) weight += residuals.hessians[i][j];
    for (std::size_t a = 0; a < loadings.rank(); ++a) {
      for (std::size_t b = 0; b < loadings.rank(); ++b) {
        projected_covariances[j][a] += triangles[j][get_triangle_index(a, b)] *
                                       loadings.means[b][candidates[j].column] / weight;
      }
    }
  }
  return projected_covariances;
}

// Sums over subjects of the products of columns `first` onwards with the columns before them.
Matrix<float> compute_cross_products(const Matrix<float>& values, std::size_t first,
                                     std::size_t count) {
  Matrix<float> out(count, first + count);
  multiply<float>(view_by_column(values.const_view().col_range(first, count)), values.const_view(),
                  out.view());
  return out;
}

// The sufficient statistics for one pair's residual covariance.
struct PairStatistics {
  double score, variance, information;
  double subjects_per_column;

  // One Newton step from 0, shrunk.
  [[nodiscard]] double compute_weight(CovarianceSelection selection, double threshold) const {
    if (!(variance > 0 && information > 0)) return 0;
    if (selection == CovarianceSelection::all) {
      // The step's divisor is the variance for a single non-zero covariance, and the information if
      // all are non-zero.
      const double divisor = std::max(std::sqrt(information * variance), variance);
      return score / divisor * subjects_per_column / (subjects_per_column + 1);
    }
    // The floor on the divisor bounds the covariance of two nearly deterministic responses.
    const double step = score / std::max(0.7 * information, variance);
    // The non-negative garrote (Breiman 1995).
    return score * score > threshold * variance ? step * (1 - threshold * variance / score / score)
                                                : 0;
  }
};

struct ApplyResidualCovariances {
  template <int Bytes>
  PHENOSTRATA_INLINE static void run(const std::vector<ResidualCovariance>& residual_covariances,
                                     View<const float> gradients, View<float> shifts) {
    using F = Floats<Bytes>;
    for (const ResidualCovariance& covariance : residual_covariances) {
      for (std::size_t i = 0; i < gradients.cols; i += F::lanes) {
        (F::load(gradients[covariance.earlier_column] + i) * covariance.weight)
            .add_to(shifts[covariance.later_column] + i);
        (F::load(gradients[covariance.later_column] + i) * covariance.weight)
            .add_to(shifts[covariance.earlier_column] + i);
      }
    }
  }
};

// Each covariance was estimated separately, so redundant ones would overshoot together. This
// shrinks each column's total shift to one Newton step along it. `gains` are the gradients along
// them.
void shrink_redundant_covariances(const Residuals& residuals, const std::vector<double>& gains,
                                  std::vector<ResidualCovariance>& residual_covariances) {
  Matrix<float> gradients;
  transpose(residuals.gradients.const_view(), gradients);
  Matrix<float> shifts(gradients.rows(), gradients.cols());
  apply_residual_covariances(residual_covariances, gradients.const_view(), shifts.view());
  std::vector<float> shrinkage_factors(gains.size(), 1);
  for (std::size_t j = 0; j < gains.size(); ++j) {
    double second_derivative = 0;
    for (std::size_t i = 0; i < shifts.cols(); ++i) {
      second_derivative += residuals.hessians[i][j] * shifts[j][i] * shifts[j][i];
    }
    if (second_derivative > gains[j]) {
      shrinkage_factors[j] = static_cast<float>(gains[j] / second_derivative);
    }
  }
  for (ResidualCovariance& covariance : residual_covariances) {
    covariance.weight *= std::min(shrinkage_factors[covariance.later_column],
                                  shrinkage_factors[covariance.earlier_column]);
  }
}

}  // namespace

void apply_residual_covariances(const std::vector<ResidualCovariance>& residual_covariances,
                                View<const float> gradients, View<float> shifts) {
  dispatch<ApplyResidualCovariances>(residual_covariances, gradients, shifts);
}

std::vector<ResidualCovariance> find_residual_covariances(const FactorModel& model,
                                                          const std::vector<SubjectBlock>& blocks,
                                                          CovarianceSelection selection,
                                                          const Executor& executor) {
  const std::vector<Candidate> candidates = list_candidates(model);
  if (candidates.size() > max_column_count) return {};
  const Residuals residuals(
      model, blocks, candidates,
      selection == CovarianceSelection::all ? max_cell_count : max_cell_count / 16, executor);
  const Matrix<float> projected_covariances =
      project_score_covariances(model.loadings, candidates, residuals);
  const auto compute_posterior_covariance = [&](std::size_t j, std::size_t k) {
    double sum = 0;
    for (std::size_t a = 0; a < projected_covariances.cols(); ++a) {
      sum += projected_covariances[j][a] * model.loadings.means[a][candidates[k].column];
    }
    return sum;
  };
  const auto columns = static_cast<double>(candidates.size());
  const double threshold = 0.9 * std::log(columns + 1);

  // Until the end, a covariance holds indices into `candidates`.
  std::vector<std::vector<std::pair<ResidualCovariance, double>>> by_candidate(candidates.size());
  executor.parallel_blocks(
      candidates.size(), columns_per_task, [&](std::size_t first, std::size_t count, auto) {
        const Matrix<float> products = compute_cross_products(residuals.gradients, first, count);
        const Matrix<float> variances =
            compute_cross_products(residuals.squared_gradients, first, count);
        const Matrix<float> information = compute_cross_products(residuals.hessians, first, count);
        const Matrix<float> subjects = compute_cross_products(residuals.is_observed, first, count);
        for (std::size_t j = first, row = 0; row < count; ++j, ++row) {
          for (std::size_t k = 0; candidates[k].item < candidates[j].item; ++k) {
            // Fitting the scores to both responses leaves their residuals negatively correlated.
            const double bias_correction =
                information[row][k] *
                (compute_posterior_covariance(j, k) + compute_posterior_covariance(k, j)) / 2;
            const PairStatistics pair{products[row][k] + bias_correction, variances[row][k],
                                      information[row][k], subjects[row][k] / columns};
            const auto weight = static_cast<float>(pair.compute_weight(selection, threshold));
            if (weight != 0) {
              by_candidate[j].emplace_back(ResidualCovariance{j, k, weight}, pair.score);
            }
          }
        }
      });
  std::vector<ResidualCovariance> residual_covariances;
  std::vector<double> gains(candidates.size(), 0);
  for (const auto& part : by_candidate) {
    for (const auto& [covariance, score] : part) {
      residual_covariances.push_back(covariance);
      for (const std::size_t j : {covariance.later_column, covariance.earlier_column}) {
        gains[j] += covariance.weight * score;
      }
    }
  }
  if (selection == CovarianceSelection::clear) {
    shrink_redundant_covariances(residuals, gains, residual_covariances);
  }
  for (ResidualCovariance& covariance : residual_covariances) {
    covariance = {candidates[covariance.later_column].column,
                  candidates[covariance.earlier_column].column, covariance.weight};
  }
  return residual_covariances;
}

}  // namespace phenostrata
