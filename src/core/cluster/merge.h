// Merges of clusters, and the groups that they leave.
#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

namespace phenostrata {

// Joins the clusters that hold these two subjects.
struct Merge {
  std::size_t left, right;
  double height;
};

// A union-find over the subjects. A group's root is its first subject.
class DisjointSets {
 public:
  void reset(std::size_t subject_count) {
    parent_.resize(subject_count);
    std::iota(parent_.begin(), parent_.end(), std::size_t{0});
  }

  std::size_t find_root(std::size_t subject) {
    while (parent_[subject] != subject) {
      parent_[subject] = parent_[parent_[subject]];
      subject = parent_[subject];
    }
    return subject;
  }

  // Returns the remaining root and the absorbed one. They are equal if nothing was joined.
  std::pair<std::size_t, std::size_t> join(const Merge& merge) {
    const std::size_t left = find_root(merge.left);
    const std::size_t right = find_root(merge.right);
    parent_[std::max(left, right)] = std::min(left, right);
    return {std::min(left, right), std::max(left, right)};
  }

 private:
  std::vector<std::size_t> parent_;
};

}  // namespace phenostrata
