#include "lowrank/fit.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "base/accumulate.h"
#include "lowrank/initialise.h"
#include "lowrank/pruning.h"
#include "lowrank/relevance.h"
#include "lowrank/residual_covariances.h"
#include "lowrank/subjects.h"

namespace phenostrata {
namespace {

// Blocks are summed within fixed partitions, and the partitions in order, whatever the number of
// threads.
constexpr std::size_t max_partition_count = 16;
constexpr double min_noise_variance = 0.005;
constexpr float shift_damping = 0.5F;  // Stabilises the intercept of an item with few responses.
constexpr std::size_t iterations_before_pruning = 5;
constexpr double max_logit_step = 1;  // In logits: as far as a logistic stays near its quadratic.

// The items' sufficient statistics over one partition of the subjects: the terms of a weighted
// regression.
struct ItemStatistics {
  Matrix<float> precisions, precision_weighted_means;  // One row for each column of loadings.
  std::vector<OffsetStatistics> offsets;
};

struct Workspace {
  SubjectUpdater::Workspace subjects;
  Matrix<float> moments, by_subject;
};

// The triangles of E[x x'], with a 1 appended to x. So the last rows are x itself and the 1.
void compute_augmented_moments(const Gaussians& scores, Matrix<float>& out) {
  const std::size_t first = get_triangle_size(scores.rank());
  out.reshape(first + scores.rank() + 1, scores.size());
  scores.compute_second_moments(out.view());
  for (std::size_t a = 0; a < scores.rank(); ++a) {
    std::copy_n(scores.means[a], scores.size(), out[first + a]);
  }
  std::fill_n(out[first + scores.rank()], scores.size(), 1.0F);
}

// The regression shifts an item's thresholds together. Their spacing moves towards that which
// predicts the observed proportion of each level.
void update_thresholds(const InitialItem& start, const OffsetStatistics* statistics, double shift,
                       std::vector<double>& cuts) {
  double total_residual = 0;
  double sensitivity = 1e-9;
  for (std::size_t c = 0; c < cuts.size(); ++c) {
    total_residual += start.proportions[c] * start.observed_count - statistics[c].first;
    sensitivity += statistics[c].second;
  }
  for (std::size_t c = 0; c < cuts.size(); ++c) {
    const double step = (start.proportions[c] * start.observed_count - statistics[c].first) /
                        std::max(statistics[c].second, 1e-9);
    cuts[c] += std::clamp(0.7 * (step - total_residual / sensitivity), -1.0, 1.0) - shift;
  }
  std::sort(cuts.begin(), cuts.end());
}

class FactorFit {
 public:
  FactorFit(const Table& table, std::size_t rank, const Executor& executor)
      : executor_(executor), starts_(table.cols()), workspaces_(executor.worker_count()) {
    executor.parallel_for(table.cols(), [&](std::size_t col, std::size_t /*worker*/) {
      starts_[col] = initialise_item(table.column(col), table.cells[col], table.rows);
    });
    for (const InitialItem& start : starts_) {
      model_.items.push_back(start.item);
      offset_count_ += start.item.offsets.size();
    }
    blocks_.resize((table.rows + subjects_per_block - 1) / subjects_per_block);
    executor.parallel_blocks(table.rows, subjects_per_block,
                             [&](std::size_t first, std::size_t count, auto) {
                               blocks_[first / subjects_per_block].encode_observations(
                                   model_.items, table.row_range(first, count));
                             });
    initialise_from_svd(model_, blocks_, rank, executor);
    relevance_ = Relevance(model_.items, model_.loadings.rank());
    statistics_.resize(std::min(max_partition_count, (blocks_.size() + 1) / 2));
  }

  void iterate() {
    update_subjects();
    update_items();
    standardise_scores();
    relevance_.update(model_.loadings);
    if (++iteration_count_ >= iterations_before_pruning) prune();
  }
  FactorModel finish(CovarianceSelection selection) {
    model_.residual_covariances = find_residual_covariances(model_, blocks_, selection, executor_);
    return std::move(model_);
  }

 private:
  void update_subjects() {
    const SubjectUpdater updater(model_);
    const std::size_t columns = model_.loadings.size();
    const std::size_t terms = model_.loadings.rank() + 1;
    executor_.parallel_for(statistics_.size(), [&](std::size_t partition, std::size_t worker) {
      ItemStatistics& statistics = statistics_[partition];
      statistics.precisions.assign(columns, get_triangle_size(terms));
      statistics.precision_weighted_means.assign(columns, terms);
      statistics.offsets.assign(offset_count_, {});
      auto& [subjects, moments, by_subject] = workspaces_[worker];
      for (std::size_t b = partition; b < blocks_.size(); b += statistics_.size()) {
        executor_.throw_if_cancelled();
        updater.step(blocks_[b], subjects, statistics.offsets.data());
        compute_augmented_moments(blocks_[b].scores, moments);
        transpose(moments.const_view(), by_subject);
        multiply<float>(view_by_row(subjects.likelihood_terms.hessians.const_view()),
                        by_subject.const_view(), statistics.precisions.view(),
                        WriteMode::accumulate);

        transpose(moments.const_view().row_range(moments.rows() - terms, terms), by_subject);
        multiply<float>(view_by_row(subjects.targets.const_view()), by_subject.const_view(),
                        statistics.precision_weighted_means.view(), WriteMode::accumulate);
      }
    });
  }

  // Sums one statistic over the partitions, transposed so that the items are the lanes.
  void sum_partitions(Matrix<float> ItemStatistics::*part, Matrix<float>& out) {
    Matrix<float>& total = statistics_[0].*part;
    for (std::size_t partition = 1; partition < statistics_.size(); ++partition) {
      add_matrix(total.view(), (statistics_[partition].*part).const_view());
    }
    transpose(total.const_view(), out);
  }

  // Regresses each item on the scores and an intercept. Moving the loadings and the offsets
  // separately would make rarely endorsed items oscillate.
  void update_items() {
    Gaussians& loadings = model_.loadings;
    const std::size_t rank = loadings.rank();
    sum_partitions(&ItemStatistics::precisions, loadings.covariances);
    sum_partitions(&ItemStatistics::precision_weighted_means, precision_weighted_means_);
    for (std::size_t a = 0; a <= rank; ++a) {
      float* diagonal = loadings.covariances[get_triangle_index(a, a)];
      for (std::size_t j = 0; j < get_padded_size(loadings.size()); ++j) {
        diagonal[j] +=
            a < rank && j < loadings.size() ? relevance_.precisions()[a][j] : shift_damping;
      }
    }
    previous_ = loadings.means;
    loadings.means.assign(rank + 1, loadings.size());
    loadings.apply_newton_step(precision_weighted_means_.const_view(), 1, 1e6F);

    std::vector<OffsetStatistics>& totals = statistics_[0].offsets;
    for (std::size_t partition = 1; partition < statistics_.size(); ++partition) {
      for (std::size_t slot = 0; slot < offset_count_; ++slot) {
        totals[slot].first += statistics_[partition].offsets[slot].first;
        totals[slot].second += statistics_[partition].offsets[slot].second;
      }
    }
    for (std::size_t index = 0, slot = 0, column = 0; index < starts_.size(); ++index) {
      update_item_offsets(index, column, totals.data() + slot);
      slot += model_.items[index].offsets.size();
      column += model_.items[index].width();
    }
    std::vector<std::size_t> loading_dimensions(rank);
    std::iota(loading_dimensions.begin(), loading_dimensions.end(), std::size_t{0});
    loadings.keep_dimensions(loading_dimensions);
  }

  // Takes back part of a logistic column's Newton step, and returns what is left of its shift.
  double shorten_step(std::size_t column, double max_fraction) {
    Matrix<float>& loadings = model_.loadings.means;
    const double shift = loadings[previous_.rows()][column];
    double squared_length = shift * shift;
    for (std::size_t a = 0; a < previous_.rows(); ++a) {
      squared_length += std::pow(loadings[a][column] - previous_[a][column], 2);
    }
    const double fraction = std::min(max_fraction, max_logit_step / std::sqrt(squared_length));
    for (std::size_t a = 0; a < previous_.rows(); ++a) {
      const float previous = previous_[a][column];
      loadings[a][column] =
          previous + static_cast<float>(fraction) * (loadings[a][column] - previous);
    }
    return fraction * shift;
  }

  void update_item_offsets(std::size_t index, std::size_t column,
                           const OffsetStatistics* statistics) {
    Item& item = model_.items[index];
    if (item.likelihood == Likelihood::ordinal) {
      update_thresholds(starts_[index], statistics, shorten_step(column, 1), item.offsets);
      if (item.has_response_style()) {
        // A response style is confounded with a shift, so a full step in both could overshoot
        // twofold.
        shorten_step(column + 1, 0.6);
        item.pivot = starts_[index].compute_pivot(item.offsets);
      }
      return;
    }
    if (item.likelihood == Likelihood::multinomial) {
      // The levels compete, so the steps that each takes alone can together overshoot twofold.
      for (double& offset : item.offsets) offset += shorten_step(column++, 0.5);
      return;
    }
    item.offsets[0] += model_.loadings.means[previous_.rows()][column];
    // Each loading that the data determine, rather than the prior, uses a degree of freedom.
    double degrees_of_freedom = starts_[index].observed_count - 1;
    for (std::size_t a = 0; a < previous_.rows(); ++a) {
      degrees_of_freedom -= 1 - relevance_.precisions()[a][column] *
                                    model_.loadings.covariances[get_triangle_index(a, a)][column];
    }
    item.noise_variance = std::max(
        (statistics->second + 1) / (std::max(degrees_of_freedom, 0.0) + 1), min_noise_variance);
  }

  void prune() {
    relevance_.keep_columns(drop_unused_response_styles(model_));
    const std::vector<std::size_t> retained = find_shared_dimensions(model_);
    if (retained.size() == model_.loadings.rank()) return;
    relevance_.keep_dimensions(retained);
    model_.loadings.keep_dimensions(retained);
    executor_.parallel_for(blocks_.size(), [&](std::size_t b, std::size_t /*worker*/) {
      blocks_[b].scores.keep_dimensions(retained);
    });
  }

  // Parameter expansion (Liu, Rubin and Wu 1998). The responses fix only x . w, so EM alone takes
  // hundreds of iterations to bring the scores to the prior's scale.
  void standardise_scores() {
    std::vector<float> scales(model_.loadings.rank());
    std::vector<float> inverses(scales.size());
    for (std::size_t a = 0; a < scales.size(); ++a) {
      double squares = 0;
      double subjects = 0;
      for (const SubjectBlock& block : blocks_) {
        const float* variances = block.scores.covariances[get_triangle_index(a, a)];
        for (std::size_t i = 0; i < block.scores.size(); ++i) {
          squares += block.scores.means[a][i] * block.scores.means[a][i] + variances[i];
        }
        subjects += static_cast<double>(block.scores.size());
      }
      scales[a] = static_cast<float>(std::sqrt(squares / subjects));
      inverses[a] = 1 / scales[a];
    }
    model_.loadings.rescale(scales);
    executor_.parallel_for(blocks_.size(), [&](std::size_t b, std::size_t /*worker*/) {
      blocks_[b].scores.rescale(inverses);
    });
  }

  Executor executor_;
  std::size_t iteration_count_ = 0;
  FactorModel model_;
  std::vector<InitialItem> starts_;
  std::size_t offset_count_ = 0;
  std::vector<SubjectBlock> blocks_;
  Relevance relevance_;
  std::vector<ItemStatistics> statistics_;
  std::vector<Workspace> workspaces_;
  Matrix<float> precision_weighted_means_, previous_;
};

}  // namespace

FactorModel fit_factor_model(const Table& table, const FactorOptions& options,
                             const Executor& executor) {
  executor.expect_steps(options.iteration_count);
  FactorFit fit(table, options.rank, executor);
  for (std::size_t iteration = 0; iteration < options.iteration_count; ++iteration) {
    fit.iterate();
    executor.finish_step();
  }
  return fit.finish(options.residual_covariances);
}

}  // namespace phenostrata
