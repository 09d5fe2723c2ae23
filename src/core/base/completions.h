// Where a resampling method gets tables without missing values. An imputer implements it.
#pragma once

#include <cstddef>
#include <numeric>
#include <utility>
#include <vector>

#include "base/random.h"
#include "base/table.h"

namespace phenostrata {

// On its own it serves a table that has no missing values.
class Completions {
 public:
  explicit Completions(Table observed) : observed_(std::move(observed)) {}
  virtual ~Completions() = default;

  [[nodiscard]] const Table& observed() const { return observed_; }

  // Sets `out` to `rows`, with their missing values imputed by one random draw. Threads may call it
  // at once.
  virtual void draw(const std::vector<std::size_t>& rows, Seed /*seed*/, TableBuffer& out) const {
    out.gather(observed_, rows);
  }
  void draw_all(Seed seed, TableBuffer& out) const {
    std::vector<std::size_t> rows(observed_.rows);
    std::iota(rows.begin(), rows.end(), std::size_t{0});
    draw(rows, seed, out);
  }

 private:
  Table observed_;
};

}  // namespace phenostrata
