// Finds the parts of a factor model that cost time and predict nothing.
#pragma once

#include <cstddef>
#include <vector>

#include "lowrank/factor_model.h"

namespace phenostrata {

// The dimensions that tie items together. One that serves a single item only rescales it.
std::vector<std::size_t> find_shared_dimensions(const FactorModel& model);

// Takes the second column from each item whose threshold scale barely varies, and returns the
// columns left.
std::vector<std::size_t> drop_unused_response_styles(FactorModel& model);

}  // namespace phenostrata
