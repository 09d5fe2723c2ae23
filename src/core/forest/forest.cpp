#include "forest/forest.h"

#include <algorithm>

#include <cmath>
#include <limits>
#include <numeric>
#include <optional>

#include "base/pack.h"

namespace phenostrata {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr std::size_t lanes = pack_lanes<float>;
// A feature with many values gets this many interleaved sets of thresholds, and a node tries one.
constexpr std::size_t sets_per_feature = 4;

struct Split {
  std::uint32_t feature = 0;
  float threshold = 0;
};

}  // namespace

struct TreeGrower {
  using Node = Forest::Node;
  using Candidate = Forest::Candidate;

  // In each lane, the best split so far, and which of the candidates it came from.
  template <int Bytes>
  struct BestSplits {
    Floats<Bytes> score = 0.0F;
    Floats<Bytes> threshold = 0.0F;
    Floats<Bytes> candidate = 0.0F;
  };

  // Minimising Gini impurity is maximising the sum, over both sides, of reduce_sum(count^2) / size.
  template <int Bytes, std::size_t Count>
  PHENOSTRATA_INLINE static void evaluate_candidates(const Forest& forest, const Node& node,
                                                     std::size_t first, BestSplits<Bytes>& best) {
    using F = Floats<Bytes>;
    const Candidate* candidates = forest.shuffled_.data() + first;
    F threshold[Count];
    F left_size[Count];
    F left_squares[Count];
    F right_squares[Count];
    const float* feature[Count];
    PHENOSTRATA_UNROLL
    for (std::size_t t = 0; t < Count; ++t) {
      threshold[t] = F::load(forest.thresholds_[candidates[t].thresholds]);
      feature[t] = forest.train_.data + candidates[t].feature;
      left_size[t] = left_squares[t] = right_squares[t] = 0.0F;
    }
    F size = 0.0F;
    const std::uint32_t* bag = forest.bag_.data();
    for (std::size_t index = node.begin; index < node.end;) {
      const std::int32_t label = forest.labels_[bag[index]];
      F count = 0.0F;
      F left[Count];
      PHENOSTRATA_UNROLL
      for (F& side : left) side = 0.0F;
      do {
        const F weight = forest.weights_[bag[index]];
        const std::size_t row = bag[index] * forest.train_.stride;
        count += weight;
        PHENOSTRATA_UNROLL
        for (std::size_t t = 0; t < Count; ++t) {
          left[t] = if_less(F(feature[t][row]), threshold[t], left[t] + weight, left[t]);
        }
      } while (++index < node.end && forest.labels_[bag[index]] == label);
      size += count;
      PHENOSTRATA_UNROLL
      for (std::size_t t = 0; t < Count; ++t) {
        left_size[t] += left[t];
        left_squares[t] += left[t] * left[t];
        right_squares[t] += (count - left[t]) * (count - left[t]);
      }
    }
    PHENOSTRATA_UNROLL
    for (std::size_t t = 0; t < Count; ++t) {
      const F right_size = size - left_size[t];
      // An empty side gives NaN, which never compares as the best.
      const F score = (left_squares[t] * right_size + right_squares[t] * left_size[t]) /
                      (left_size[t] * right_size);
      best.threshold = if_less(best.score, score, threshold[t], best.threshold);
      best.candidate =
          if_less(best.score, score, F(static_cast<float>(static_cast<std::int32_t>(first + t))),
                  best.candidate);
      best.score = max(score, best.score);
    }
  }

  // Takes as many candidates at a time as the registers hold.
  template <int Bytes, std::size_t BatchSize = Bytes / 16>
  PHENOSTRATA_INLINE static void evaluate_range(const Forest& forest, const Node& node,
                                                std::size_t first, std::size_t last,
                                                BestSplits<Bytes>& best) {
    for (; first + BatchSize <= last; first += BatchSize) {
      evaluate_candidates<Bytes, BatchSize>(forest, node, first, best);
    }
    if constexpr (BatchSize > 1)
      evaluate_range<Bytes, BatchSize - 1>(forest, node, first, last, best);
  }

  // If the features drawn cannot split the node, it draws others, for up to `sets_per_feature`
  // attempts.
  template <int Bytes>
  PHENOSTRATA_INLINE static std::optional<Split> find_split(Forest& forest, const Node& node,
                                                            Random& random) {
    using F = Floats<Bytes>;
    Candidate* candidates = forest.shuffled_.data();
    const std::size_t candidate_count = forest.shuffled_.size();
    for (std::size_t attempt = 0; attempt < sets_per_feature; ++attempt) {
      const std::size_t first = attempt * forest.candidates_per_node_;
      for (std::size_t i = first; i < first + forest.candidates_per_node_; ++i) {
        std::swap(candidates[i], candidates[i + random.draw_index(candidate_count - i)]);
      }
      BestSplits<Bytes> best;
      evaluate_range<Bytes>(forest, node, first, first + forest.candidates_per_node_, best);
      const float max_score = best.score.reduce_max();
      if (max_score == 0) continue;
      const F tied = if_equal(best.score, F(max_score), best.candidate, F(infinity));
      const float best_candidate = tied.reduce_min();
      // Several thresholds can give the same split. Their midpoint leaves the widest margin.
      const float min_threshold =
          if_equal(tied, F(best_candidate), best.threshold, F(infinity)).reduce_min();
      const float max_threshold =
          if_equal(tied, F(best_candidate), best.threshold, F(-infinity)).reduce_max();
      return Split{candidates[static_cast<std::uint32_t>(best_candidate)].feature,
                   (min_threshold + max_threshold) / 2};
    }
    return std::nullopt;
  }

  // Keeps both sides in order, and returns where the right one starts.
  PHENOSTRATA_INLINE static std::uint32_t partition(Forest& forest, const Node& node,
                                                    const Split& split) {
    std::uint32_t* bag = forest.bag_.data();
    std::uint32_t* right_buffer = forest.right_buffer_.data();
    const float* feature = forest.train_.data + split.feature;
    const std::size_t stride = forest.train_.stride;
    std::uint32_t left = node.begin;
    for (std::uint32_t index = node.begin; index < node.end; ++index) {
      const std::uint32_t subject = bag[index];
      bag[left] = right_buffer[index - left] = subject;
      left += static_cast<std::uint32_t>(feature[subject * stride] < split.threshold);
    }
    std::copy_n(right_buffer, node.end - left, bag + left);
    return left;
  }

  template <int Bytes>
  PHENOSTRATA_INLINE static void route_test_subjects(Forest& forest, const Split& split,
                                                     std::uint32_t from, std::uint32_t to) {
    using F = Floats<Bytes>;
    const F parent = static_cast<float>(from);
    const F step = static_cast<float>(to - from);
    const float* feature = forest.test_[split.feature];
    float* nodes = forest.test_nodes_[0];
    for (std::size_t i = 0, count = forest.test_.cols; i < count; i += F::lanes) {
      const F id = F::load(nodes + i);
      const F child_id = id + if_less(F::load(feature + i), F(split.threshold), F(0.0F), step);
      if_equal(id, parent, child_id, id).store(nodes + i);
    }
  }

  static std::int32_t find_majority_label(const Forest& forest, const Node& node) {
    std::int32_t best = 0;
    float best_count = 0;
    float count = 0;
    for (std::size_t index = node.begin; index < node.end; ++index) {
      const std::int32_t label = forest.labels_[forest.bag_[index]];
      if (index > node.begin && label != forest.labels_[forest.bag_[index - 1]]) count = 0;
      count += forest.weights_[forest.bag_[index]];
      if (count > best_count) best = label;
      best_count = std::max(count, best_count);
    }
    return best;
  }

  // Grows one tree on the first `bag_size` of bag_, leaving each test subject's leaf in
  // test_nodes_.
  template <int Bytes>
  PHENOSTRATA_INLINE static void run(Forest& forest, std::uint32_t bag_size, Random& random) {
    std::uint32_t last_id = 0;
    Node* pending = forest.pending_.data();
    std::size_t stack_size = 0;
    // A pure node is a leaf already, so only a mixed one stays on the stack.
    const auto push_node = [&](const Node& node) {
      const std::int32_t label = forest.labels_[forest.bag_[node.begin]];
      forest.leaf_labels_[node.id] = label;
      pending[stack_size] = node;
      stack_size += static_cast<std::size_t>(label != forest.labels_[forest.bag_[node.end - 1]]);
    };
    push_node({0, bag_size, 0});
    while (stack_size > 0) {
      const Node node = pending[--stack_size];
      const std::optional<Split> split = find_split<Bytes>(forest, node, random);
      if (!split) {
        forest.leaf_labels_[node.id] = find_majority_label(forest, node);
        continue;
      }
      const std::uint32_t middle = partition(forest, node, *split);
      route_test_subjects<Bytes>(forest, *split, node.id, ++last_id);
      push_node({node.begin, middle, node.id});
      push_node({middle, node.end, last_id});
    }
  }
};

// Thresholds lie midway between neighbouring values. Where there are too many, each set takes
// evenly spaced ones and the one in the widest interval, which is where clusters separate.
void Forest::add_candidates(std::size_t feature) {
  values_.resize(train_.rows);
  for (std::size_t i = 0; i < train_.rows; ++i) values_[i] = train_[i][feature];
  std::sort(values_.begin(), values_.end());
  values_.erase(std::unique(values_.begin(), values_.end()), values_.end());
  cuts_.clear();
  std::size_t widest_index = 0;
  for (std::size_t i = 0; i + 1 < values_.size(); ++i) {
    cuts_.push_back((values_[i] + values_[i + 1]) / 2);
    if (values_[i + 1] - values_[i] > values_[widest_index + 1] - values_[widest_index]) {
      widest_index = i;
    }
  }
  for (std::size_t set = 0; set < sets_per_feature; ++set) {
    const bool has_few_cuts = cuts_.size() <= lanes;
    const std::size_t row = feature * sets_per_feature + (has_few_cuts ? 0 : set);
    candidates_.push_back({static_cast<std::uint32_t>(feature), static_cast<std::uint32_t>(row)});
    if (has_few_cuts) {
      std::copy(cuts_.begin(), cuts_.end(), thresholds_[row]);
      continue;
    }
    constexpr std::size_t quantile_count = (lanes - 1) * sets_per_feature;
    for (std::size_t lane = 0; lane + 1 < lanes; ++lane) {
      const std::size_t rank = lane * sets_per_feature + set;
      thresholds_[row][lane] = cuts_[(2 * rank + 1) * cuts_.size() / (2 * quantile_count)];
    }
    thresholds_[row][lanes - 1] = cuts_[widest_index];
  }
}

void Forest::attach(View<const float> train, View<const float> test) {
  train_ = train;
  test_ = test;
  candidates_per_node_ = static_cast<std::size_t>(std::sqrt(static_cast<double>(train.cols)));
  thresholds_.assign(train.cols * sets_per_feature, lanes, infinity);
  candidates_.clear();
  for (std::size_t feature = 0; feature < train.cols; ++feature) add_candidates(feature);
  for (auto* subjects : {&by_class_, &bag_, &right_buffer_}) subjects->resize(train.rows);
  pending_.resize(train.rows + 1);
  leaf_labels_.resize(train.rows);
}

void Forest::predict(const Labels& labels, std::size_t class_count, std::size_t tree_count,
                     Seed seed, const Executor& executor, Labels& predicted) {
  const std::size_t n = train_.rows;
  labels_ = labels.data();
  std::iota(by_class_.begin(), by_class_.end(), 0U);
  std::sort(by_class_.begin(), by_class_.end(),
            [&](std::uint32_t a, std::uint32_t b) { return labels[a] < labels[b]; });
  shuffled_ = candidates_;
  votes_.assign(test_.cols * class_count, 0);
  for (std::size_t tree = 0; tree < tree_count; ++tree) {
    executor.throw_if_cancelled();
    Random random(seed.child("tree", tree));
    weights_.assign(n, 0);
    for (std::size_t draw = 0; draw < n; ++draw) ++weights_[random.draw_index(n)];
    std::uint32_t bag_size = 0;
    for (const std::uint32_t subject : by_class_) {
      bag_[bag_size] = subject;
      bag_size += static_cast<std::uint32_t>(weights_[subject] > 0);
    }
    test_nodes_.assign(1, test_.cols);
    dispatch<TreeGrower>(*this, bag_size, random);
    for (std::size_t i = 0; i < test_.cols; ++i) {
      const std::int32_t vote = leaf_labels_[static_cast<std::uint32_t>(test_nodes_[0][i])];
      ++votes_[i * class_count + static_cast<std::size_t>(vote)];
    }
  }
  predicted.resize(test_.cols);
  for (std::size_t i = 0; i < test_.cols; ++i) {
    const std::uint32_t* subject_votes = &votes_[i * class_count];
    predicted[i] = static_cast<std::int32_t>(
        std::max_element(subject_votes, subject_votes + class_count) - subject_votes);
  }
}

}  // namespace phenostrata
