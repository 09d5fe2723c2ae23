#include "glrm/initialise.h"

#include <algorithm>
#include <cmath>

#include "base/axes.h"
#include "cluster/kmeans.h"
#include "glrm/subjects.h"

namespace phenostrata {
namespace {

using Kind = Penalty::Kind;

constexpr std::size_t max_block_count = 32;  // The axes need no more subjects than these hold.
constexpr std::size_t initial_kmeans_starts = 5;

// The observations as numbers, with 0 for a missing value. Under the quadratic loss, their axes are
// the solution.
class LinearisedTable {
 public:
  LinearisedTable(const Glrm& model, const Table& table) : model_(&model), table_(&table) {
    for (std::size_t col = 0; col < table.cols(); ++col) {
      const Term& term = model.terms[col];
      for (std::size_t c = 0; c < (term.loss == Loss::multinomial ? term.width() : 1); ++c) {
        Source source{col, static_cast<double>(c)};
        double observed_count = 1e-9;
        double sum = 0;
        for (std::size_t i = 0; model.has_offsets && i < table.rows; ++i) {
          const double value = read_value(source, i);
          if (std::isnan(value)) continue;
          observed_count += 1;
          sum += value;
        }
        source.centre = sum / observed_count;
        sources_.push_back(source);
      }
    }
  }

  [[nodiscard]] Matrix<double> build_block(std::size_t index) const {
    const std::size_t first = index * glrm_block_size;
    Matrix<double> out(sources_.size(), std::min(glrm_block_size, table_->rows - first));
    for (std::size_t j = 0; j < out.rows(); ++j) {
      const double scale = std::sqrt(model_->terms[sources_[j].col].weight);
      for (std::size_t i = 0; i < out.cols(); ++i) {
        const double value = read_value(sources_[j], first + i) - sources_[j].centre;
        if (!std::isnan(value)) out[j][i] = value * scale;
      }
    }
    return out;
  }

 private:
  struct Source {
    std::size_t col;
    double level;
    double centre = 0;
  };

  [[nodiscard]] double read_value(const Source& source, std::size_t row) const {
    const Term& term = model_->terms[source.col];
    const double response = term.encode_value(table_->cells[source.col][row]);
    if (term.loss == Loss::poisson) return std::log1p(response);
    if (term.loss != Loss::multinomial || std::isnan(response)) return response;
    return static_cast<double>(response == source.level);
  }

  const Glrm* model_;
  const Table* table_;
  std::vector<Source> sources_;
};

}  // namespace

GlrmStarts::GlrmStarts(const Glrm& model, const Table& table, const Executor& executor)
    : rank_(model.rank), constraint_(model.x_penalty.kind) {
  const LinearisedTable linearised(model, table);
  const std::size_t block_count = (table.rows + glrm_block_size - 1) / glrm_block_size;
  const std::size_t block_stride =
      (std::max<std::size_t>(block_count, 1) - 1) / max_block_count + 1;
  std::vector<Matrix<double>> sample((block_count + block_stride - 1) / block_stride);
  executor.parallel_for(sample.size(), [&](std::size_t b, std::size_t /*worker*/) {
    sample[b] = linearised.build_block(b * block_stride);
  });
  // Oversampling makes the leading axes more accurate, and gives k-means more dimensions.
  const std::size_t oversampling_count = constraint_ == Kind::simplex ? 1 : rank_ + 16;
  const Axes axes = compute_leading_axes(sample, rank_ + oversampling_count, executor);
  variances_ = axes.variances;
  projections_.assign(variances_.size(), table.rows);
  executor.parallel_for(block_count, [&](std::size_t b, std::size_t /*worker*/) {
    const Matrix<double> projections = axes.project(linearised.build_block(b));
    for (std::size_t a = 0; a < projections.rows(); ++a) {
      std::copy_n(projections[a], projections.cols(), projections_[a] + b * glrm_block_size);
    }
  });
}

Matrix<double> GlrmStarts::draw(std::size_t start, Seed seed, const Executor& executor) const {
  if (constraint_ == Kind::simplex || constraint_ == Kind::unit_one_sparse ||
      constraint_ == Kind::one_sparse || (constraint_ == Kind::nonnegative && start == 0)) {
    return draw_memberships(start, seed, executor);
  }
  Random random(seed);
  const auto subject_count = static_cast<double>(projections_.cols());
  Matrix<double> x(rank_, projections_.cols());
  for (std::size_t a = 0; a < rank_; ++a) {
    const bool has_axis = a < variances_.size();
    const double deviation = has_axis ? std::sqrt(variances_[a]) : 1;
    // x and y share each singular value equally, as they do at the optimum under a ridge.
    const double size = std::sqrt(deviation / std::sqrt(subject_count));
    const double noise = start > 0 || !has_axis ? 2 : 0;
    for (std::size_t i = 0; i < x.cols(); ++i) {
      x[a][i] =
          size * ((has_axis ? projections_[a][i] / deviation : 0) + noise * random.draw_normal());
      if (constraint_ == Kind::nonnegative) x[a][i] = std::abs(x[a][i]);
    }
  }
  return x;
}

Matrix<double> GlrmStarts::draw_memberships(std::size_t start, Seed seed,
                                            const Executor& executor) const {
  Labels labels(projections_.cols());
  Random random(seed);
  for (std::int32_t& label : labels) label = static_cast<std::int32_t>(random.draw_index(rank_));
  if (!variances_.empty()) {
    Column axis;
    axis.upper = std::sqrt(variances_[0]);
    const Schema schema(projections_.rows(), axis);
    Table table{&schema, projections_.cols(), {}};
    for (std::size_t a = 0; a < projections_.rows(); ++a) table.cells.push_back(projections_[a]);
    DensePoints points;
    points.load(table);
    Restarts<KMeans> restarts;
    const KMeans* best = fit_best_kmeans(points, rank_, start == 0 ? initial_kmeans_starts : 1,
                                         seed, executor.make_silent(), restarts);
    if (best != nullptr) best->copy_labels(labels);
  }
  // Starting inside the simplex leaves room for the subjects who lie beyond the clusters' centres.
  const bool is_soft = constraint_ == Kind::simplex || constraint_ == Kind::nonnegative;
  const double assigned_weight = is_soft ? 0.5 : 1;
  Matrix<double> x(rank_, projections_.cols(), (1 - assigned_weight) / static_cast<double>(rank_));
  for (std::size_t i = 0; i < x.cols(); ++i) {
    x[static_cast<std::size_t>(labels[i])][i] += assigned_weight;
  }
  return x;
}

}  // namespace phenostrata
