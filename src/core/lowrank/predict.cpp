#include "lowrank/predict.h"

#include <algorithm>
#include <cmath>

#include <numeric>
#include <utility>

#include "lowrank/subjects.h"

namespace phenostrata {
namespace {

// One subject's x . w, for each of one item's columns.
struct Projection {
  const LikelihoodTerms& likelihood_terms;
  std::size_t column, lane;

  [[nodiscard]] double mean(std::size_t level = 0) const {
    return likelihood_terms.means[column + level][lane];
  }
  [[nodiscard]] double variance(std::size_t level = 0) const {
    return std::max(likelihood_terms.variances[column + level][lane], 0.0F);
  }
};

// `summarise(item, projection, out)` appends the requested summary of one missing value.
template <class Describe>
ImputedValues summarise_missing_values(const FactorModel& model, const Table& table,
                                       const Executor& executor, const Describe& summarise) {
  const std::vector<std::size_t> rows = find_incomplete_rows(table);
  std::vector<ImputedValues> by_block(rows.size() / subjects_per_block + 1,
                                      ImputedValues(table.cols()));
  score_rows(
      model, table, rows, executor,
      [&](std::size_t first, const SubjectBlock& block, const LikelihoodTerms& likelihood_terms) {
        for (std::size_t col = 0, column = 0; col < table.cols(); ++col) {
          for (std::size_t i = 0; i < block.observations.cols(); ++i) {
            if (!std::isnan(block.observations[col][i])) continue;
            summarise(model.items[col], Projection{likelihood_terms, column, i},
                      by_block[first / subjects_per_block][col]);
          }
          column += model.items[col].width();
        }
      });
  return concatenate_blocks(by_block);
}

void append_probabilities(const Item& item, const Projection& projection,
                          std::vector<double>& out) {
  const std::size_t level_count = item.values.size();
  const auto compute_attenuation = [](double variance) {
    return 1 / std::sqrt(1 + logistic_attenuation * variance);
  };
  if (item.likelihood == Likelihood::ordinal) {
    double previous = 0;
    for (std::size_t c = 0; c + 1 < level_count; ++c) {
      const double cut = item.get_threshold(c, item.has_response_style() ? projection.mean(1) : 0);
      const double cumulative =
          1 /
          (1 + std::exp((projection.mean() - cut) * compute_attenuation(projection.variance())));
      out.push_back(cumulative - std::exchange(previous, cumulative));
    }
    out.push_back(1 - previous);
  } else if (item.likelihood == Likelihood::multinomial) {
    double variance = 0;
    for (std::size_t c = 0; c < level_count; ++c) variance += projection.variance(c);
    const double attenuation = compute_attenuation(2 * variance / static_cast<double>(level_count));
    double total = 0;
    for (std::size_t c = 0; c < level_count; ++c) {
      total += out.emplace_back(std::exp((item.offsets[c] + projection.mean(c)) * attenuation));
    }
    for (std::size_t c = out.size() - level_count; c < out.size(); ++c) out[c] /= total;
  }
}

}  // namespace

ImputedValues predict_missing_values(const FactorModel& model, const Table& table,
                                     const Executor& executor) {
  return summarise_missing_values(
      model, table, executor,
      [](const Item& item, const Projection& projection, std::vector<double>& out) {
        out.push_back(
            item.likelihood == Likelihood::multinomial
                ? item.find_argmax_value([&](std::size_t c) { return projection.mean(c); })
                : item.invert_latent(projection.mean(),
                                     item.has_response_style() ? projection.mean(1) : 0));
      });
}

ImputedValues predict_level_probabilities(const FactorModel& model, const Table& table,
                                          const Executor& executor) {
  return summarise_missing_values(model, table, executor, append_probabilities);
}

Matrix<float> compute_posterior_means(const FactorModel& model, const Table& table,
                                      const Executor& executor) {
  std::vector<std::size_t> rows(table.rows);
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  Matrix<float> means(model.loadings.rank(), table.rows);
  score_rows(model, table, rows, executor,
             [&](std::size_t first, const SubjectBlock& block, const LikelihoodTerms& /*unused*/) {
               for (std::size_t a = 0; a < means.rows(); ++a) {
                 std::copy_n(block.scores.means[a], block.scores.size(), means[a] + first);
               }
             });
  return means;
}

}  // namespace phenostrata
