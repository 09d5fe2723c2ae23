// A random forest (Breiman 2001) for many small fits to the same subjects under different labels.
// Each tree is grown on a bootstrap sample until its leaves are pure, by Gini impurity over
// sqrt(p) features a node. The test subjects pass down it as it grows, so no tree is stored.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/executor.h"
#include "base/matrix.h"
#include "base/random.h"
#include "base/table.h"

namespace phenostrata {

class Forest {
 public:
  // `train` has one row per subject and `test` one column per subject. Neither has missing values,
  // and both must outlive the predictions.
  void attach(View<const float> train, View<const float> test);

  // Trains on `labels`, all below `class_count`, and gives each test subject the trees' majority.
  void predict(const Labels& labels, std::size_t class_count, std::size_t tree_count, Seed seed,
               const Executor& executor, Labels& predicted);

 private:
  friend struct TreeGrower;

  // Up to 16 thresholds on one feature, which one pack tries at once.
  struct Candidate {
    std::uint32_t feature;
    std::uint32_t thresholds;  // A row of thresholds_.
  };
  // A range of bag_, and the id that the test subjects in the node carry.
  struct Node {
    std::uint32_t begin, end, id;
  };

  void add_candidates(std::size_t feature);

  View<const float> train_, test_;
  std::size_t candidates_per_node_ = 1;
  Matrix<float> thresholds_;
  std::vector<Candidate> candidates_, shuffled_;
  std::vector<float> values_, cuts_, weights_;
  const std::int32_t* labels_ = nullptr;
  std::vector<std::uint32_t> by_class_;
  std::vector<std::uint32_t> bag_, right_buffer_;  // A node's subjects stay sorted by class.
  std::vector<Node> pending_;
  Labels leaf_labels_;
  Matrix<float> test_nodes_;
  std::vector<std::uint32_t> votes_;
};

}  // namespace phenostrata
