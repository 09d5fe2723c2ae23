#include "cluster/surprisal.h"

#include <algorithm>
#include <cmath>

namespace phenostrata {
namespace {

constexpr double max_squared_score = 400;  // An outlier counts as 20 deviations at most.

struct Totals {
  double excess = 0;
  double variance = 1e-9;
};

// The surprisal of each level above the entropy, and the variance of that surprisal.
double centre_surprisals(const double* probabilities, std::size_t level_count, double* surprisals) {
  double entropy = 0;
  for (std::size_t l = 0; l < level_count; ++l) {
    entropy -= probabilities[l] * std::log(probabilities[l]);
  }
  double variance = 0;
  for (std::size_t l = 0; l < level_count; ++l) {
    surprisals[l] = -std::log(probabilities[l]) - entropy;
    variance += probabilities[l] * surprisals[l] * surprisals[l];
  }
  return variance;
}

}  // namespace

std::vector<double> compute_standardised_surprisal(const MixtureModel& model, const Table& table,
                                                   const Labels& labels, const Executor& executor) {
  std::vector<Totals> totals(table.rows);
  Matrix<double> surprisals;
  std::vector<double> variances(model.component_count());
  for (std::size_t col = 0, dim = 0, first = 0; col < table.cols(); ++col) {
    executor.throw_if_cancelled();
    const Column& column = table.column(col);
    const std::size_t level_count = column.levels.size();
    surprisals.reshape(model.component_count(), level_count);
    for (std::size_t c = 0; c < model.component_count(); ++c) {
      variances[c] = level_count == 0 ? 0.5
                                      : centre_surprisals(model.probabilities[c] + first,
                                                          level_count, surprisals[c]);
    }
    for (std::size_t i = 0; i < table.rows; ++i) {
      const double cell = table.cells[col][i];
      if (std::isnan(cell)) continue;
      const auto component = static_cast<std::size_t>(labels[i]);
      totals[i].variance += variances[component];
      if (level_count > 0) {
        totals[i].excess += surprisals[component][find_nearest_level(column.levels, cell)];
        continue;
      }
      // Not clipped: a value far past the winsorising bounds must raise the score.
      const double difference =
          (cell - column.lower) / column.get_range() - model.means[component][dim];
      totals[i].excess +=
          (std::min(difference * difference / model.variances[component][dim], max_squared_score) -
           1) /
          2;
    }
    first += level_count;
    dim += static_cast<std::size_t>(level_count == 0);
  }
  std::vector<double> scores(table.rows);
  std::transform(totals.begin(), totals.end(), scores.begin(),
                 [](const Totals& total) { return total.excess / std::sqrt(total.variance); });
  return scores;
}

}  // namespace phenostrata
