// How unlike its own component each subject is.
#pragma once

#include <vector>

#include "base/executor.h"
#include "base/table.h"
#include "cluster/mixture_model.h"

namespace phenostrata {

// For a latent class model. Minus the log-likelihood of a subject's responses under their
// component, less what a member would be expected to score on the same features, in standard
// deviations.
std::vector<double> compute_standardised_surprisal(const MixtureModel& model, const Table& table,
                                                   const Labels& labels, const Executor& executor);

}  // namespace phenostrata
