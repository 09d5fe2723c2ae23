// What the default search minimises, for one subject.
#pragma once

#include <algorithm>
#include <cmath>

namespace phenostrata {

// From the distances to the nearest medoid of the subject's own class and of any other. It is near
// 0 for a subject classified with a wide margin, 0.5 on the boundary, and near 1 for one
// misclassified by a wide margin.
inline float compute_smooth_error(float same_class_distance, float other_class_distance,
                                  float sharpness) {
  // The margin is clamped here, so that no feature is added only to widen a wide margin.
  constexpr float max_margin = 5;
  const float margin = (other_class_distance - same_class_distance) *
                       (other_class_distance + same_class_distance) /
                       (4 * same_class_distance * other_class_distance + 1e-9F);
  const float z = std::min(margin * sharpness, max_margin);
  return 0.5F - 0.5F * z / std::sqrt(1 + z * z);
}

}  // namespace phenostrata
