#include "lowrank/draw.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "base/eigen.h"
#include "lowrank/missing_values.h"
#include "lowrank/subjects.h"

namespace phenostrata {
namespace {

constexpr std::size_t no_posterior = std::numeric_limits<std::size_t>::max();
constexpr double min_jitter = 1e-7;

// Single precision can leave a covariance indefinite, so its diagonal is raised until it is not.
void write_covariance_factor(const Gaussians& scores, std::size_t lane, Matrix<double>& workspace,
                             float* triangle) {
  workspace.reshape(scores.rank(), scores.rank());
  double jitter = 0;
  do {
    for (std::size_t a = 0; a < scores.rank(); ++a) {
      for (std::size_t b = 0; b <= a; ++b) {
        workspace[a][b] = scores.covariances[get_triangle_index(a, b)][lane];
      }
      workspace[a][a] += jitter;
    }
    jitter = std::max(10 * jitter, min_jitter);
  } while (!factorise_cholesky(workspace.view()) && std::isfinite(jitter));
  for (std::size_t a = 0; a < scores.rank(); ++a) {
    std::copy_n(workspace[a], a + 1, triangle + get_triangle_size(a));
  }
}

}  // namespace

// One subject at a time. A drawn value propagates its residual through the residual covariances, as
// an observed one does.
class PosteriorCompletions::SubjectDraw {
 public:
  SubjectDraw(const PosteriorCompletions& source, Seed seed)
      : source_(&source), random_(seed), residuals_(source.loadings_.rows()) {}

  void start(std::size_t subject) {
    const std::size_t rank = source_->loadings_.cols();
    const float* posterior = source_->posteriors_[subject];
    std::array<float, max_rank> noise{};
    for (std::size_t a = 0; a < rank; ++a) {
      noise[a] = static_cast<float>(random_.draw_normal());
      scores_[a] = std::inner_product(noise.data(), noise.data() + a + 1,
                                      posterior + rank + get_triangle_size(a), posterior[a]);
    }
    shifts_ = source_->shifts_[subject];
    std::fill(residuals_.begin(), residuals_.end(), 0.0F);
  }

  // A residual is minus the gradient of the noise's log density.
  double draw_value(const Item& item, std::size_t column) {
    if (item.likelihood == Likelihood::multinomial) {
      return item.find_argmax_value([&](std::size_t level) {
        const double exponential = -std::log(random_.draw_uniform());
        residuals_[column + level] = static_cast<float>(1 - exponential);
        return compute_latent(column + level) - std::log(exponential);  // Gumbel noise.
      });
    }
    if (item.likelihood == Likelihood::gaussian) {
      const double noise = std::sqrt(item.noise_variance) * random_.draw_normal();
      residuals_[column] = static_cast<float>(noise / item.noise_variance);
      return item.invert_latent(compute_latent(column) + noise);
    }
    const double u = random_.draw_uniform();
    residuals_[column] = static_cast<float>(2 * u - 1);
    return item.invert_latent(compute_latent(column) + std::log(u / (1 - u)),
                              item.has_response_style() ? compute_latent(column + 1) : 0);
  }

 private:
  [[nodiscard]] double compute_latent(std::size_t column) const {
    float sum = std::inner_product(scores_.data(), scores_.data() + source_->loadings_.cols(),
                                   source_->loadings_[column], shifts_[column]);
    for (std::size_t l = source_->covariance_offsets_[column];
         l < source_->covariance_offsets_[column + 1]; ++l) {
      const ResidualCovariance& covariance = source_->model_.residual_covariances[l];
      sum += covariance.weight * residuals_[covariance.earlier_column];
    }
    return sum;
  }

  const PosteriorCompletions* source_;
  Random random_;
  std::array<float, max_rank> scores_{};
  const float* shifts_ = nullptr;
  std::vector<float> residuals_;
};

PosteriorCompletions::PosteriorCompletions(FactorModel model, const Table& table,
                                           const Executor& executor)
    : Completions(table), model_(std::move(model)), posterior_indices_(table.rows, no_posterior) {
  const std::size_t rank = model_.loadings.rank();
  const std::vector<std::size_t> rows = find_incomplete_rows(table);
  transpose(model_.loadings.means.const_view(), loadings_);
  covariance_offsets_.assign(loadings_.rows() + 1, 0);
  for (const ResidualCovariance& covariance : model_.residual_covariances) {
    ++covariance_offsets_[covariance.later_column + 1];
  }
  std::partial_sum(covariance_offsets_.begin(), covariance_offsets_.end(),
                   covariance_offsets_.begin());
  posteriors_.reshape(rows.size(), rank + get_triangle_size(rank));
  shifts_.reshape(rows.size(), loadings_.rows());
  score_rows(
      model_, table, rows, executor.make_silent(),
      [&](std::size_t first, const SubjectBlock& block, const LikelihoodTerms& likelihood_terms) {
        Matrix<double> workspace;
        for (std::size_t i = 0; i < block.scores.size(); ++i) {
          posterior_indices_[rows[first + i]] = first + i;
          float* posterior = posteriors_[first + i];
          for (std::size_t a = 0; a < rank; ++a) posterior[a] = block.scores.means[a][i];
          write_covariance_factor(block.scores, i, workspace, posterior + rank);
          for (std::size_t j = 0; j < shifts_.cols(); ++j) {
            shifts_[first + i][j] = likelihood_terms.shifts[j][i];
          }
        }
      });
}

void PosteriorCompletions::draw(const std::vector<std::size_t>& rows, Seed seed,
                                TableBuffer& out) const {
  out.gather(observed(), rows);
  SubjectDraw subject(*this, seed);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (posterior_indices_[rows[i]] == no_posterior) continue;
    subject.start(posterior_indices_[rows[i]]);
    for (std::size_t col = 0, column = 0; col < model_.items.size(); ++col) {
      const Item& item = model_.items[col];
      if (std::isnan(out[col][i])) out[col][i] = subject.draw_value(item, column);
      column += item.width();
    }
  }
}

}  // namespace phenostrata
