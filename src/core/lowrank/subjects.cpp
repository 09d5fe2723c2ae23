#include "lowrank/subjects.h"

#include <algorithm>

#include "base/accumulate.h"
#include "lowrank/residual_covariances.h"

namespace phenostrata {
namespace {
constexpr float damping = 0.7F;
// In prior deviations. Far from the responses a logistic is flat, and a full step would overshoot.
constexpr float max_step_length = 1;
constexpr std::size_t scoring_step_count = 10;
constexpr std::size_t covariance_step_count = 3;

// Takes x . w in `targets`.
struct WorkingResponse {
  template <int Bytes>
  PHENOSTRATA_INLINE static void run(const LikelihoodTerms& likelihood_terms, View<float> targets) {
    using F = Floats<Bytes>;
    for (std::size_t j = 0; j < targets.rows; ++j) {
      for (std::size_t i = 0; i < targets.cols; i += F::lanes) {
        const F second_derivative =
            F::load(likelihood_terms.hessians[j] + i) * F::load(targets[j] + i);
        (F::load(likelihood_terms.gradients[j] + i) + second_derivative).store(targets[j] + i);
      }
    }
  }
};

}  // namespace

void SubjectBlock::encode_observations(const std::vector<Item>& items, const Table& rows) {
  observations.assign(items.size(), rows.rows, missing_value<float>);
  for (std::size_t col = 0; col < items.size(); ++col) {
    std::transform(rows.cells[col], rows.cells[col] + rows.rows, observations[col],
                   [&](double cell) { return items[col].encode_value(cell); });
  }
}

SubjectUpdater::SubjectUpdater(const FactorModel& model) : model_(&model) {
  const Gaussians& loadings = model.loadings;
  second_moments_.reshape(get_triangle_size(loadings.rank()), loadings.size());
  loadings.compute_second_moments(second_moments_.view());
  quadratic_forms_.reshape(loadings.size(), get_triangle_size(loadings.rank()));
  for (std::size_t j = 0; j < loadings.size(); ++j) {
    for (std::size_t a = 0, t = 0; a < loadings.rank(); ++a) {
      for (std::size_t b = 0; b <= a; ++b, ++t) {
        quadratic_forms_[j][t] =
            (a == b ? 1.0F : 2.0F) * loadings.means[a][j] * loadings.means[b][j];
      }
    }
  }
}

void SubjectUpdater::project(const Gaussians& scores, LikelihoodTerms& likelihood_terms) const {
  const Gaussians& loadings = model_->loadings;
  likelihood_terms.means.reshape(loadings.size(), scores.size());
  likelihood_terms.variances.reshape(loadings.size(), scores.size());
  multiply<float>(view_by_column(loadings.means.const_view()), scores.means.const_view(),
                  likelihood_terms.means.view());
  multiply<float>(view_by_row(quadratic_forms_.const_view()), scores.covariances.const_view(),
                  likelihood_terms.variances.view());
}

void SubjectUpdater::step(SubjectBlock& block, Workspace& workspace,
                          OffsetStatistics* statistics) const {
  Gaussians& scores = block.scores;
  auto& [likelihood_terms, targets, precision_weighted_mean] = workspace;
  project(scores, likelihood_terms);
  targets = likelihood_terms.means;
  if (likelihood_terms.shifts.rows() > 0) {
    add_matrix(likelihood_terms.means.view(), likelihood_terms.shifts.const_view());
  }
  differentiate_likelihood(model_->items, block.observations.const_view(), likelihood_terms,
                           statistics);
  dispatch<WorkingResponse>(likelihood_terms, targets.view());
  precision_weighted_mean.reshape(scores.rank(), scores.size());
  multiply<float>(view_by_row(model_->loadings.means.const_view()), targets.const_view(),
                  precision_weighted_mean.view());
  // With the loadings' uncertainty in it, the precision shrinks the scores of a small cohort.
  multiply<float>(view_by_row(second_moments_.const_view()), likelihood_terms.hessians.const_view(),
                  scores.covariances.view());
  for (std::size_t a = 0; a < scores.rank(); ++a) {
    float* diagonal = scores.covariances[get_triangle_index(a, a)];
    for (std::size_t i = 0; i < get_padded_size(scores.size()); ++i) diagonal[i] += 1;
  }
  scores.apply_newton_step(precision_weighted_mean.const_view(), damping, max_step_length);
}

void SubjectUpdater::score(const Table& rows, SubjectBlock& block, Workspace& workspace) const {
  block.encode_observations(model_->items, rows);
  block.scores.reset_to_standard(model_->loadings.rank(), rows.rows);
  LikelihoodTerms& likelihood_terms = workspace.likelihood_terms;
  likelihood_terms.shifts.reshape(0, 0);
  for (std::size_t step_index = 0; step_index < scoring_step_count; ++step_index) {
    step(block, workspace, nullptr);
  }
  likelihood_terms.shifts.assign(model_->loadings.size(), rows.rows);
  apply_residual_covariances(model_->residual_covariances, likelihood_terms.gradients.const_view(),
                             likelihood_terms.shifts.view());
  // What two responses share through a residual covariance no longer counts twice towards the
  // scores.
  for (std::size_t step_index = 0; step_index < covariance_step_count; ++step_index) {
    step(block, workspace, nullptr);
  }
  project(block.scores, likelihood_terms);
  add_matrix(likelihood_terms.means.view(), likelihood_terms.shifts.const_view());
}

void score_rows(const FactorModel& model, const Table& table, const std::vector<std::size_t>& rows,
                const Executor& executor, const BlockVisitor& visit) {
  struct Workspace {
    std::vector<std::size_t> rows;
    TableBuffer cells;
    SubjectBlock block;
    SubjectUpdater::Workspace updates;
  };
  const SubjectUpdater updater(model);
  std::vector<Workspace> workspaces(executor.worker_count());
  executor.expect_steps((rows.size() + subjects_per_block - 1) / subjects_per_block);
  executor.parallel_blocks(rows.size(), subjects_per_block,
                           [&](std::size_t first, std::size_t count, auto worker) {
                             Workspace& scratch = workspaces[worker];
                             scratch.rows.assign(rows.data() + first, rows.data() + first + count);
                             scratch.cells.gather(table, scratch.rows);
                             updater.score(scratch.cells.table(), scratch.block, scratch.updates);

                             visit(first, scratch.block, scratch.updates.likelihood_terms);
                             executor.finish_step();
                           });
}

}  // namespace phenostrata
