#include "select/class_sample.h"

#include <algorithm>

namespace phenostrata {

ClassSample::ClassSample(const Labels& truth, std::size_t max_count, Seed seed) : starts{0} {
  constexpr std::size_t min_class_size = 10;
  std::vector<std::vector<std::size_t>> members;
  std::size_t labelled_count = 0;
  for (std::size_t row = 0; row < truth.size(); ++row) {
    if (truth[row] == no_label) continue;
    const auto label = static_cast<std::size_t>(truth[row]);
    members.resize(std::max(members.size(), label + 1));
    members[label].push_back(row);
    ++labelled_count;
  }
  if (labelled_count == 0) return;
  Random random(seed);
  std::vector<std::size_t> drawn;
  for (const std::vector<std::size_t>& class_rows : members) {
    if (class_rows.empty()) continue;
    const std::size_t sample_size =
        std::max(class_rows.size() * max_count / labelled_count, min_class_size);
    random.sample_indices(class_rows.size(), std::min(sample_size, class_rows.size()), drawn);
    std::sort(drawn.begin(), drawn.end());
    for (const std::size_t member : drawn) rows.push_back(class_rows[member]);
    starts.push_back(rows.size());
  }
}

}  // namespace phenostrata
