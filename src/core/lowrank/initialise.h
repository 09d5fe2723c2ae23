// Starts the factor model from the leading singular vectors of the standardised responses.
#pragma once

#include <cstddef>
#include <vector>

#include "base/executor.h"
#include "lowrank/factor_model.h"
#include "lowrank/subjects.h"

namespace phenostrata {

// Sets the loadings and the blocks' scores, with at most `rank` dimensions.
void initialise_from_svd(FactorModel& model, std::vector<SubjectBlock>& blocks, std::size_t rank,
                         const Executor& executor);

}  // namespace phenostrata
