#include "distance/nearest.h"

#include <algorithm>
#include <limits>

#include "base/column.h"

namespace phenostrata {
namespace {

// `best` has two rows: each subject's minimum distance so far, and the first prototype at it.
struct UpdateNearest {
  template <int Bytes>
  PHENOSTRATA_INLINE static void run(View<const double> distances, double first_prototype,
                                     View<double> best) {
    using P = Pack<double, Bytes>;
    for (std::size_t i = 0; i < distances.cols; i += P::lanes) {
      P minimum = P::load(best[0] + i);
      P best_index = P::load(best[1] + i);
      P prototype = first_prototype;
      for (std::size_t row = 0; row < distances.rows; ++row, prototype += 1.0) {
        const P distance = P::load(distances[row] + i);
        best_index = if_less(distance, minimum, prototype, best_index);
        minimum = min(distance, minimum);
      }
      minimum.store(best[0] + i);
      best_index.store(best[1] + i);
    }
  }
};

}  // namespace

Nearest find_nearest_prototypes(const Table& table, View<const double> prototypes, Metric metric,
                                const Executor& executor) {
  constexpr std::size_t block_size = 256;
  bool has_missing_values = false;
  for (std::size_t row = 0; row < prototypes.rows; ++row) {
    has_missing_values |=
        compute_extent({prototypes[row], prototypes.cols}).observed < prototypes.cols;
  }
  struct Workspace {
    Points<double> points;
    Matrix<double> distances, scratch, best;
  };
  std::vector<Workspace> workspaces(executor.worker_count());
  Nearest nearest{Labels(table.rows), std::vector<double>(table.rows)};
  executor.parallel_blocks(
      table.rows, block_size, [&](std::size_t first, std::size_t count, std::size_t worker) {
        auto& [points, distances, scratch, best] = workspaces[worker];
        best.assign(2, count);
        std::fill_n(best[0], count, std::numeric_limits<double>::infinity());
        points.load(table.row_range(first, count), metric);
        for (std::size_t first_prototype = 0; first_prototype < prototypes.rows;
             first_prototype += block_size) {
          distances.reshape(std::min(block_size, prototypes.rows - first_prototype), count);
          points.compute_distances(
              {view_by_row(prototypes.row_range(first_prototype, distances.rows())),
               has_missing_values},
              0, distances.view(), scratch);
          dispatch<UpdateNearest>(distances.const_view(), static_cast<double>(first_prototype),
                                  best.view());
        }
        std::copy_n(best[0], count, &nearest.distance[first]);
        std::copy_n(best[1], count, &nearest.prototype[first]);
      });
  return nearest;
}

}  // namespace phenostrata
