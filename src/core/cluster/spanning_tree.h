// The minimum spanning tree of condensed distances, whose edges are single linkage's merges.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "cluster/merge.h"

namespace phenostrata {

// By Boruvka's rounds, which read the distances in order and never copy them. Unsorted.
std::vector<Merge> build_spanning_tree(const double* condensed, std::size_t subject_count,
                                       const Executor& executor);

}  // namespace phenostrata
