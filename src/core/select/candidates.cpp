#include "select/candidates.h"

#include <algorithm>
#include <cmath>

namespace phenostrata {
namespace {

constexpr double min_weight = 0.05;

// The forced features, and then each class's best in turn, so that a rare class is represented. A
// short list leaves the search less room to fit noise.
Subset screen_features(const Table& table, const ClassSample& sample, const Subset& forced,
                       std::size_t count, const Executor& executor) {
  const std::size_t p = table.cols();
  FeatureStatistics statistics(sample);
  Matrix<double> separations(sample.class_count(), p);
  std::vector<double> strengths(p);
  for (std::size_t feature = 0; feature < p; ++feature) {
    executor.throw_if_cancelled();
    statistics.load_feature(table, feature);
    strengths[feature] = statistics.compute_strength();
    for (std::size_t c = 0; c < sample.class_count(); ++c) {
      separations[c][feature] = statistics.separations()[c];
    }
  }
  Subset order = make_feature_indices(p);
  std::vector<std::size_t> best_ranks(p, p + 1);
  for (std::size_t c = 0; c < sample.class_count(); ++c) {
    executor.throw_if_cancelled();
    const double* separation = separations[c];
    std::stable_sort(order.begin(), order.end(),
                     [&](auto a, auto b) { return separation[a] > separation[b]; });
    for (std::size_t rank = 0; rank < p && separation[order[rank]] > 0; ++rank) {
      best_ranks[order[rank]] = std::min(best_ranks[order[rank]], rank + 1);
    }
  }
  for (const std::size_t feature : forced) best_ranks[feature] = 0;
  std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) {
    return best_ranks[a] != best_ranks[b] ? best_ranks[a] < best_ranks[b]
                                          : strengths[a] > strengths[b];
  });
  order.resize(std::min(p, count));
  while (order.size() > 1 && best_ranks[order.back()] > p) order.pop_back();
  return order;
}

}  // namespace

Candidates::Candidates(const Table& table, const ClassSample& training,
                       const ClassSample& search_sample, const Subset& forced, std::size_t count,
                       const Executor& executor)
    : feature_indices_(screen_features(table, training, forced, count, executor)),
      schema_(feature_indices_.size()) {
  FeatureStatistics statistics(training);
  scaled_.reshape(schema_, search_sample.rows.size());
  double max_weight = 1e-9;
  for (std::size_t j = 0; j < feature_indices_.size(); ++j) {
    executor.throw_if_cancelled();
    statistics.load_feature(table, feature_indices_[j]);
    scales_.push_back(statistics.compute_scale());
    schema_[j].upper = 1;
    if (scales_[j].values.empty()) schema_[j] = table.column(feature_indices_[j]);
    schema_[j].weight = std::sqrt(statistics.compute_strength());
    max_weight = std::max(max_weight, schema_[j].weight);
    std::transform(
        search_sample.rows.begin(), search_sample.rows.end(), scaled_[j],
        [&](std::size_t row) { return scales_[j](table.cells[feature_indices_[j]][row]); });
  }
  for (Column& column : schema_) column.weight = std::max(column.weight / max_weight, min_weight);
}

}  // namespace phenostrata
