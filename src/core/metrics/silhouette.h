// Silhouette widths (Rousseeuw 1987).
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "base/table.h"

namespace phenostrata {

// One width for each subject, from condensed distances. It is 0 for a subject alone in a cluster,
// and NaN for an unlabelled subject or where there is no other cluster.
std::vector<double> compute_silhouette_widths(const Labels& labels, const double* condensed,
                                              const Executor& executor);

}  // namespace phenostrata
