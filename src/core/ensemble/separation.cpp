#include "ensemble/separation.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include "base/accumulate.h"
#include "base/eigen.h"
#include "base/products.h"

namespace phenostrata {
namespace {

constexpr std::size_t min_cluster_size = 3;
constexpr double ridge_per_dimension = 0.1;  // In subjects.
// A held-out test has a reference with the same discrete margins, so it needs less smoothing.
constexpr double held_out_smoothing = 0.5;
constexpr double infinity = std::numeric_limits<double>::infinity();

double find_median(std::vector<double>& values) {
  const auto middle = values.begin() + static_cast<std::ptrdiff_t>(values.size() / 2);
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

}  // namespace

ScoreHistogram PairSeparation::count_scores(View<const float> components, const Labels& labels,
                                            std::size_t first, std::size_t second) const {
  ScoreHistogram histogram;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const auto label = static_cast<std::size_t>(labels[i]);
    if (label != first && label != second) continue;
    double score = offset;
    for (std::size_t a = 0; a < direction.size(); ++a) score += direction[a] * components[a][i];
    histogram.add(score);
  }
  histogram.accumulate(held_out_smoothing * noise_deviation);
  return histogram;
}

void Separation::describe_cluster(std::size_t label) {
  members_.clear();
  for (std::size_t i = 0; i < labels_.size(); ++i) {
    if (static_cast<std::size_t>(labels_[i]) == label) members_.push_back(i);
  }
  const std::size_t rank = projection_.components.rows;
  auto& [centred, scatter, mean] = clusters_[label];
  centred.assign(rank, members_.size());
  mean.assign(rank, 0);
  for (std::size_t a = 0; a < rank; ++a) {
    const float* component = projection_.components[a];
    for (const std::size_t i : members_) mean[a] += component[i];
    mean[a] /= static_cast<double>(members_.size());
    std::transform(
        members_.begin(), members_.end(), centred[a],
        [&, centre = static_cast<float>(mean[a])](std::size_t i) { return component[i] - centre; });
  }
  scatter.reshape(rank, rank);
  compute_dot_products(centred.const_view(), centred.const_view(), scatter.view());
}

// The leave-one-out prediction of a linear smoother is (fit - leverage * y) / (1 - leverage).
void Separation::score_members(const Cluster& cluster, double indicator, const PairSeparation& pair,
                               double pair_size, std::vector<double>& scores) {
  const std::size_t rank = whitener_.rows();
  const std::size_t size = cluster.centred.cols();
  images_.reshape(rank + 1, size);
  multiply<float>(view_by_row(operators_.const_view()), cluster.centred.const_view(),
                  images_.view());
  scores.assign(size, 1 / pair_size);
  for (std::size_t a = 0; a < rank; ++a) {
    double shift = 0;
    for (std::size_t b = 0; b <= a; ++b) shift += whitener_[a][b] * (cluster.mean[b] - centre_[b]);
    for (std::size_t i = 0; i < size; ++i) {
      scores[i] += (images_[a][i] + shift) * (images_[a][i] + shift);
    }
  }
  const double mean_fit = std::inner_product(cluster.mean.begin(), cluster.mean.end(),
                                             pair.direction.begin(), pair.offset);
  for (std::size_t i = 0; i < size; ++i) {
    const double leverage = std::min(scores[i], 0.99);
    scores[i] = (mean_fit + images_[rank][i] - leverage * indicator) / (1 - leverage);
  }
}

// The discriminant is the ridge regression of the second cluster's indicator on the components.
void Separation::measure_pair(std::size_t first, std::size_t second) {
  PairSeparation& pair = pairs_[second][first];
  pair.distance = 0;
  pair.trough.z = untestable_z;
  const Cluster& first_cluster = clusters_[first];
  const Cluster& second_cluster = clusters_[second];
  if (std::min(first_cluster.centred.cols(), second_cluster.centred.cols()) < min_cluster_size) {
    return;
  }
  const std::size_t rank = projection_.components.rows;
  const auto size =
      static_cast<double>(first_cluster.centred.cols() + second_cluster.centred.cols());
  const double proportion = static_cast<double>(second_cluster.centred.cols()) / size;
  const double between_weight = size * proportion * (1 - proportion);
  std::vector<double>& direction = pair.direction;
  direction.resize(rank);
  centre_.resize(rank);
  scatter_.reshape(rank, rank);
  for (std::size_t a = 0; a < rank; ++a) {
    direction[a] = second_cluster.mean[a] - first_cluster.mean[a];
    centre_[a] = first_cluster.mean[a] + proportion * direction[a];
    for (std::size_t b = 0; b <= a; ++b) {
      scatter_[a][b] = first_cluster.scatter[a][b] + second_cluster.scatter[a][b] +
                       between_weight * direction[a] * direction[b];
    }
    scatter_[a][a] *= 1 + ridge_per_dimension * static_cast<double>(rank + 1) / size;
    for (std::size_t b = 0; b <= a; ++b) scatter_[a][b] += size * projection_.noise[a][b];
  }
  compute_whitener(scatter_.view(), whitener_);
  solve_whitened(whitener_, direction.data(), direction.data());
  for (double& coefficient : direction) coefficient *= between_weight;
  pair.offset =
      proportion - std::inner_product(centre_.begin(), centre_.end(), direction.begin(), 0.0);
  operators_.reshape(rank + 1, rank);
  for (std::size_t a = 0; a < rank; ++a) std::copy_n(whitener_[a], rank, operators_[a]);
  std::copy_n(direction.begin(), rank, operators_[rank]);
  score_members(first_cluster, 0, pair, size, scores_[0]);
  score_members(second_cluster, 1, pair, size, scores_[1]);

  const double origin = find_median(scores_[0]);
  const double unit = find_median(scores_[1]) - origin;
  if (!(unit > 1e-6)) return;
  double noise_variance = 0;
  for (double& coefficient : direction) coefficient /= unit;
  for (std::size_t a = 0; a < rank; ++a) {
    noise_variance += direction[a] * std::inner_product(direction.begin(), direction.end(),
                                                        projection_.noise[a], 0.0);
  }
  pair.offset = (pair.offset - origin) / unit;
  pair.noise_deviation = std::sqrt(noise_variance);
  ScoreHistogram histogram;
  std::array<double, 2> deviations{};
  for (std::size_t side = 0; side < 2; ++side) {
    double squares = 0;
    for (const double raw_score : scores_[side]) {
      const double score = (raw_score - origin) / unit;
      histogram.add(score);
      squares += (score - static_cast<double>(side)) * (score - static_cast<double>(side));
    }
    deviations[side] =
        std::sqrt(squares / static_cast<double>(scores_[side].size()) + noise_variance);
  }
  histogram.accumulate(pair.noise_deviation);
  pair.distance = 2 / (deviations[0] + deviations[1]);
  pair.trough = find_trough(histogram, deviations);
}

void Separation::measure(const Projection& projection, const Labels& labels) {
  projection_ = projection;
  renumbering_.assign(static_cast<std::size_t>(*std::max_element(labels.begin(), labels.end())) + 1,
                      no_label);
  for (const std::int32_t label : labels) renumbering_[static_cast<std::size_t>(label)] = 0;
  std::int32_t count = 0;
  for (std::int32_t& cluster_index : renumbering_) {
    cluster_index = cluster_index == no_label ? no_label : count++;
  }
  labels_ = labels;
  for (std::int32_t& label : labels_) label = renumbering_[static_cast<std::size_t>(label)];
  clusters_.resize(static_cast<std::size_t>(count));
  pairs_.resize(clusters_.size());
  for (std::size_t second = 0; second < clusters_.size(); ++second) {
    describe_cluster(second);
    pairs_[second].resize(second);
    for (std::size_t first = 0; first < second; ++first) measure_pair(first, second);
  }
}

double Separation::find_min_z() const {
  double z = infinity;
  for (const std::vector<PairSeparation>& row : pairs_) {
    for (const PairSeparation& pair : row) z = std::min(z, pair.trough.z);
  }
  return z;
}

double Separation::compute_squared_distance(std::size_t first, std::size_t second) const {
  const std::vector<double>& mean = clusters_[first].mean;
  return std::inner_product(mean.begin(), mean.end(), clusters_[second].mean.begin(), 0.0,
                            std::plus<>(), [](double x, double y) { return (x - y) * (x - y); });
}

void Separation::merge_weakest_pair() {
  std::size_t target = 0;
  std::size_t source = 1;
  std::pair<double, double> min_key{infinity, infinity};
  for (std::size_t second = 1; second < clusters_.size(); ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      const std::pair key{pairs_[second][first].trough.z, compute_squared_distance(first, second)};
      if (key < min_key) std::tie(min_key, target, source) = std::tuple(key, first, second);
    }
  }
  merge(target, source);
}

void Separation::absorb_small_clusters(std::size_t min_size) {
  while (clusters_.size() > 1) {
    const auto smallest = std::min_element(
        clusters_.begin(), clusters_.end(),
        [](const Cluster& a, const Cluster& b) { return a.centred.cols() < b.centred.cols(); });
    if (smallest->centred.cols() >= min_size) return;
    const auto smallest_index = static_cast<std::size_t>(smallest - clusters_.begin());
    std::size_t nearest = smallest_index == 0 ? 1 : 0;
    for (std::size_t other = 0; other < clusters_.size(); ++other) {
      if (other != smallest_index && compute_squared_distance(smallest_index, other) <
                                         compute_squared_distance(smallest_index, nearest)) {
        nearest = other;
      }
    }
    merge(std::min(smallest_index, nearest), std::max(smallest_index, nearest));
  }
}

void Separation::merge(std::size_t target, std::size_t source) {
  for (Labels* labels : {&labels_, &renumbering_}) {
    for (std::int32_t& label : *labels) {
      const auto removed = static_cast<std::int32_t>(source);
      label =
          label == removed ? static_cast<std::int32_t>(target) : label - (label > removed ? 1 : 0);
    }
  }
  const auto position = static_cast<std::ptrdiff_t>(source);
  clusters_.erase(clusters_.begin() + position);
  pairs_.erase(pairs_.begin() + position);
  for (std::size_t row = source; row < pairs_.size(); ++row) {
    pairs_[row].erase(pairs_[row].begin() + position);
  }
  describe_cluster(target);
  for (std::size_t other = 0; other < clusters_.size(); ++other) {
    if (other != target) measure_pair(std::min(other, target), std::max(other, target));
  }
}

// Prim's algorithm joins every cluster on one side of the heaviest edge before it takes that edge.
Cut find_strongest_cut(const Matrix<double>& strengths) {
  const std::size_t k = strengths.rows();
  std::vector<bool> is_outside(k, true);
  std::vector<double> edge_weights(k, infinity);
  Cut strongest{-infinity, {}};
  for (std::size_t current_cluster = 0, step = 1; step < k; ++step) {
    is_outside[current_cluster] = false;
    std::size_t next = k;
    for (std::size_t other = 0; other < k; ++other) {
      if (!is_outside[other]) continue;
      edge_weights[other] =
          std::min(edge_weights[other],
                   strengths[std::max(current_cluster, other)][std::min(current_cluster, other)]);
      if (next == k || edge_weights[other] < edge_weights[next]) next = other;
    }
    if (edge_weights[next] > strongest.strength) strongest = {edge_weights[next], is_outside};
    current_cluster = next;
  }
  return strongest;
}

}  // namespace phenostrata
