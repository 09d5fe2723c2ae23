// How far apart each pair of clusters is, along the pair's own linear discriminant.
#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "base/matrix.h"
#include "base/table.h"
#include "cluster/subspace.h"
#include "ensemble/trough.h"

namespace phenostrata {

// The z of a pair with a cluster too small to test, or with no discriminant.
inline constexpr double untestable_z = -3;

struct PairSeparation {
  // The score is `direction` times the components, plus `offset`.
  std::vector<double> direction;
  double offset = 0;
  double noise_deviation = 0;  // Of the score.
  double distance = 0;         // Between the medians, in within-cluster standard deviations.
  Trough trough{{}, {}, untestable_z};

  [[nodiscard]] bool is_testable() const { return distance > 0; }
  // The scores of the subjects whose label is `first` or `second`.
  [[nodiscard]] ScoreHistogram count_scores(View<const float> components, const Labels& labels,
                                            std::size_t first, std::size_t second) const;
};

// A workspace. Distances and troughs are measured on leave-one-out scores.
class Separation {
 public:
  // Renumbers the clusters from 0 without the empty ones, and measures every pair.
  void measure(const Projection& projection, const Labels& labels);

  // Merges the pair with the lowest z. Among pairs without a trough, the nearest goes first.
  void merge_weakest_pair();
  // Merges the smallest cluster into its nearest, until none is under `min_size`.
  void absorb_small_clusters(std::size_t min_size);

  [[nodiscard]] std::size_t cluster_count() const { return clusters_.size(); }
  [[nodiscard]] const Labels& labels() const { return labels_; }
  // The current number of each cluster of the labels that measure() was given.
  [[nodiscard]] const Labels& renumbering() const { return renumbering_; }
  [[nodiscard]] const PairSeparation& get_pair(std::size_t first, std::size_t second) const {
    return pairs_[second][first];  // first < second
  }
  [[nodiscard]] double find_min_z() const;

 private:
  struct Cluster {
    Matrix<float> centred;  // One column per member.
    Matrix<float> scatter;
    std::vector<double> mean;
  };
  [[nodiscard]] double compute_squared_distance(std::size_t first, std::size_t second) const;
  void merge(std::size_t target, std::size_t source);  // target < source
  void describe_cluster(std::size_t label);
  void measure_pair(std::size_t first, std::size_t second);
  void score_members(const Cluster& cluster, double indicator, const PairSeparation& pair,
                     double pair_size, std::vector<double>& scores);

  Projection projection_;
  Labels labels_, renumbering_;
  std::vector<Cluster> clusters_;
  std::vector<std::vector<PairSeparation>> pairs_;
  Matrix<double> scatter_, whitener_;
  Matrix<float> operators_, images_;
  std::vector<double> centre_;
  std::vector<std::size_t> members_;
  std::array<std::vector<double>, 2> scores_;
};

struct Cut {
  double strength;
  std::vector<bool> is_second;  // For each cluster.
};

// The two groups of clusters whose weakest pair across them is strongest: the last merge of single
// linkage. Only the lower triangle of `strengths` is read.
Cut find_strongest_cut(const Matrix<double>& strengths);

}  // namespace phenostrata
