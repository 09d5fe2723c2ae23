#include "lowrank/relevance.h"

#include <algorithm>

namespace phenostrata {
namespace {

constexpr double degrees_of_freedom = 4;
// Without a floor on the prior, the loadings of perfectly separated responses would diverge.
constexpr std::array<double, 2> min_precision = {0.05, 1};
constexpr std::array<double, 2> initial_precision = {1, 20};
constexpr double max_precision = 1e5;
// MacKay's (1992) update is much faster than EM's, but unstable for loadings that have not
// converged.
constexpr std::size_t em_iteration_count = 3;

}  // namespace

Relevance::Relevance(const std::vector<Item>& items, std::size_t rank)
    : scales_(rank, initial_precision) {
  for (const Item& item : items) {
    is_response_style_.resize(is_response_style_.size() + item.width(), 0);
    if (item.has_response_style()) is_response_style_.back() = 1;
  }
  precisions_.assign(rank, is_response_style_.size(), 1);
  for (std::size_t a = 0; a < rank; ++a) {
    std::transform(is_response_style_.begin(), is_response_style_.end(), precisions_[a],
                   [](std::uint8_t kind) { return static_cast<float>(initial_precision[kind]); });
  }
}

void Relevance::update(const Gaussians& loadings) {
  ++iteration_count_;
  for (std::size_t a = 0; a < loadings.rank(); ++a) update_dimension(a, loadings);
}

void Relevance::keep_dimensions(const std::vector<std::size_t>& retained) {
  precisions_ = select_rows(precisions_, retained);
  for (std::size_t a = 0; a < retained.size(); ++a) scales_[a] = scales_[retained[a]];
  scales_.resize(retained.size());
}

void Relevance::keep_columns(const std::vector<std::size_t>& retained) {
  precisions_ = select_columns(precisions_, retained);
  for (std::size_t j = 0; j < retained.size(); ++j) {
    is_response_style_[j] = is_response_style_[retained[j]];
  }
  is_response_style_.resize(retained.size());
}

void Relevance::update_dimension(std::size_t dimension, const Gaussians& loadings) {
  const float* means = loadings.means[dimension];
  const float* variances = loadings.covariances[get_triangle_index(dimension, dimension)];
  float* precisions = precisions_[dimension];
  ByKind& scale = scales_[dimension];
  const auto compute_tail_weight = [&](std::size_t j) {
    const double square = means[j] * means[j] + variances[j];
    return (degrees_of_freedom + 1) / (degrees_of_freedom + scale[is_response_style_[j]] * square);
  };
  ByKind signal{};
  ByKind posterior_variance{};
  ByKind count{};
  ByKind effective_count{};
  for (std::size_t j = 0; j < loadings.size(); ++j) {
    const std::size_t kind = is_response_style_[j];
    signal[kind] += compute_tail_weight(j) * means[j] * means[j];
    posterior_variance[kind] += compute_tail_weight(j) * variances[j];
    count[kind] += 1;
    effective_count[kind] += 1 - precisions[j] * variances[j];
  }

  for (std::size_t kind = 0; kind < scale.size(); ++kind) {
    const double next = iteration_count_ <= em_iteration_count
                            ? count[kind] / (signal[kind] + posterior_variance[kind] + 1e-12)
                            : (effective_count[kind] + 1e-6) / (signal[kind] + 1e-12);
    scale[kind] = std::clamp(next, min_precision[kind], max_precision);
  }
  for (std::size_t j = 0; j < loadings.size(); ++j) {
    precisions[j] = static_cast<float>(
        std::max(scale[is_response_style_[j]] * compute_tail_weight(j), min_precision[0]));
  }
}

}  // namespace phenostrata
