#include "ensemble/proposals.h"

#include <algorithm>
#include <cmath>

#include "base/accumulate.h"
#include "base/eigen.h"

namespace phenostrata {
namespace {

constexpr std::size_t kmeans_starts = 2;
constexpr std::size_t em_iterations = 20;
constexpr std::size_t short_view_rank = 3;

}  // namespace

std::array<std::size_t, 2> choose_ranks(std::size_t subject_count, std::size_t max_k) {
  const double root = std::sqrt(static_cast<double>(subject_count));
  const std::size_t max_rank = std::max<std::size_t>(16, max_k);
  return {std::clamp<std::size_t>(static_cast<std::size_t>(root / 3), 3, 6),
          std::clamp<std::size_t>(static_cast<std::size_t>(0.8 * root), 4, max_rank)};
}

void Proposals::load(const Subspace& subspace, std::size_t rank, Covariance covariance,
                     const Executor& executor) {
  projection_ = subspace.get_projection(rank);
  const View<const float> components = projection_.components;
  rank = components.rows;
  features_.load(components, covariance);

  Matrix<float> transform(rank, rank);
  const auto load_view = [&](DensePoints& view, std::size_t view_rank) {
    coordinates_.reshape(view_rank, components.cols);
    multiply<float>(view_by_row(transform.const_view()), components, coordinates_.view());
    view.load(coordinates_.const_view());
  };
  for (std::size_t a = 0; a < rank; ++a) {
    transform[a][a] = static_cast<float>(subspace.deviations()[a]);
  }
  load_view(views_[0], rank);
  Matrix<double> total, whitener;
  copy_matrix(projection_.noise, total);
  for (std::size_t a = 0; a < rank; ++a) total[a][a] += 1;
  compute_whitener(total.view(), whitener);
  copy_matrix(whitener.const_view(), transform);
  load_view(views_[1], rank);
  load_view(views_[2], std::min(rank, short_view_rank));
  for (std::size_t view = 0; view < trees_.size(); ++view) {
    trees_[view].build(views_[view].points, Linkage::ward, executor, distances_);
  }
}

double Proposals::fit(std::size_t k, std::size_t start, Seed seed, const Executor& executor) {
  if (start < views_.size()) {
    const KMeans* best = fit_best_kmeans(views_[start], k, kmeans_starts,
                                         seed.child("start", start), executor, kmeans_);
    if (best == nullptr) return failed_cost;
    best->copy_labels(labels_);
  } else if (k > views_[0].size() || !trees_[start - views_.size()].cut(k, labels_)) {
    return failed_cost;
  }
  const double log_likelihood =
      mixture_.fit(features_, projection_.noise, labels_, k, em_iterations, executor);
  mixture_.classify(features_, labels_);
  return -log_likelihood;
}

}  // namespace phenostrata
