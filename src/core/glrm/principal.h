// The model that needs no search: with the quadratic loss, no penalty and no missing values, it is
// PCA.
#pragma once

#include <optional>

#include "base/executor.h"
#include "base/table.h"
#include "glrm/fit.h"

namespace phenostrata {

// None for any other model, or where this way would be less exact than a search.
std::optional<GlrmFit> fit_principal(const Glrm& initial_model, const Table& table,
                                     double tolerance, const Executor& executor);

}  // namespace phenostrata
