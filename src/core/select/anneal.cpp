#include "select/anneal.h"

#include <algorithm>
#include <numeric>
#include <utility>

namespace phenostrata {
namespace {

// Moves `count` random features, from those after the first `fixed_count`, to the end.
void move_sample_to_end(Subset& features, std::size_t fixed_count, std::size_t count,
                        Random& random) {
  for (std::size_t remaining = features.size(); remaining > features.size() - count; --remaining) {
    std::swap(features[remaining - 1],
              features[fixed_count + random.draw_index(remaining - fixed_count)]);
  }
}

auto get_tail(const Subset& features, std::size_t count) {
  return features.end() - static_cast<std::ptrdiff_t>(count);
}

}  // namespace

void SubsetSampler::start(const Subset& subset, std::size_t features, std::size_t fixed_count) {
  trial_ = selected_ = subset;
  unselected_.resize(features);
  std::iota(unselected_.begin(), unselected_.end(), std::size_t{0});
  for (const std::size_t feature : subset) unselected_[feature] = features;
  unselected_.erase(std::remove(unselected_.begin(), unselected_.end(), features),
                    unselected_.end());
  fixed_count_ = fixed_count;
  removed_count_ = added_count_ = 0;
}

void SubsetSampler::propose(std::size_t removed_count, std::size_t added_count, Random& random) {
  removed_count_ = removed_count;
  added_count_ = added_count;
  move_sample_to_end(selected_, fixed_count_, removed_count, random);
  move_sample_to_end(unselected_, 0, added_count, random);
  trial_.assign(selected_.cbegin(), get_tail(selected_, removed_count));
  trial_.insert(trial_.end(), get_tail(unselected_, added_count), unselected_.cend());
}

void SubsetSampler::propose_step(std::size_t max_size, Random& random) {
  const std::size_t kind = random.draw_index(4);
  const bool is_at_minimum = size() <= std::max(fixed_count_, std::size_t{1});
  const bool can_add = unused_count() > 0 && fixed_count_ < max_size;
  const bool should_add = can_add && (kind != 0 || is_at_minimum);
  const bool should_drop =
      size() > fixed_count_ && (kind != 1 || size() == max_size) && (should_add || !is_at_minimum);
  propose(should_drop ? 1 : 0, should_add ? 1 : 0, random);
}

void SubsetSampler::accept() {
  unselected_.resize(unselected_.size() - added_count_);
  unselected_.insert(unselected_.end(), get_tail(selected_, removed_count_), selected_.cend());
  selected_ = trial_;
}

}  // namespace phenostrata
