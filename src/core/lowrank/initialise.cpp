#include "lowrank/initialise.h"

#include <algorithm>
#include <cmath>

#include "base/axes.h"

namespace phenostrata {
namespace {

constexpr std::size_t max_block_count = 128;  // A start needs no more subjects than these hold.

// Gives each column of loadings a standardised number for each subject, with 0 for a missing value.
class Standardiser {
 public:
  Standardiser(const std::vector<Item>& items, const std::vector<SubjectBlock>& blocks) {
    for (std::size_t index = 0; index < items.size(); ++index) {
      for (std::size_t column = 0; column < items[index].width(); ++column) {
        Source source = make_source(items[index], index, column);
        double count = 1e-9;
        double sum = 0;
        double squares = 0;
        for (const SubjectBlock& block : blocks) {
          for (std::size_t i = 0; i < block.observations.cols(); ++i) {
            if (std::isnan(block.observations[index][i])) continue;
            const double value = source.read_value(block.observations[index][i]);
            count += 1;
            sum += value;
            squares += value * value;
          }
        }
        const double variance = (squares - sum * sum / count) / count;
        source.centre = sum / count;
        source.scale *= variance > 1e-8 ? 1 / std::sqrt(variance) : 0;

        sources_.push_back(source);
      }
    }
  }

  [[nodiscard]] std::size_t column_count() const { return sources_.size(); }
  [[nodiscard]] double gain(std::size_t column) const { return sources_[column].gain; }

  void apply(const SubjectBlock& block, Matrix<double>& out) const {
    out.assign(column_count(), block.observations.cols());
    for (std::size_t j = 0; j < column_count(); ++j) {
      const Source& source = sources_[j];
      for (std::size_t i = 0; i < out.cols(); ++i) {
        const float response = block.observations[source.item][i];
        out[j][i] =
            std::isnan(response) ? 0 : (source.read_value(response) - source.centre) * source.scale;
      }
    }
  }

 private:
  // It reads the response itself, or else whether the response lies from `min_level` to
  // `max_level`.
  struct Source {
    std::size_t item = 0;
    double gain = 2;  // A logistic item's noise is about twice as wide as a standardised one's.
    double scale = 1;
    double centre = 0;
    float min_level = missing_value<float>;
    float max_level = missing_value<float>;

    [[nodiscard]] double read_value(float response) const {
      if (std::isnan(min_level)) return response;
      return static_cast<double>(response >= min_level && response <= max_level);
    }
  };

  static Source make_source(const Item& item, std::size_t index, std::size_t column) {
    const auto level = static_cast<float>(column);
    if (item.likelihood == Likelihood::gaussian) return {index, 1};
    if (item.likelihood == Likelihood::multinomial) return {index, 2, 1, 0, level, level};
    if (column == 0) return {index};
    // A response style starts from the middle levels, at half weight, as they also follow the
    // trait.
    return {index, 1, 0.5, 0, 1, static_cast<float>(item.values.size() - 2)};
  }

  std::vector<Source> sources_;
};

}  // namespace

void initialise_from_svd(FactorModel& model, std::vector<SubjectBlock>& blocks, std::size_t rank,
                         const Executor& executor) {
  const Standardiser standardiser(model.items, blocks);
  const std::size_t block_stride = (blocks.size() + max_block_count - 1) / max_block_count;
  std::vector<Matrix<double>> sample((blocks.size() + block_stride - 1) / block_stride);
  executor.parallel_for(sample.size(), [&](std::size_t b, std::size_t /*worker*/) {
    standardiser.apply(blocks[b * block_stride], sample[b]);
  });
  Axes axes = compute_leading_axes(sample, std::min(rank, model.items.size() - 1), executor);
  rank = axes.variances.size();

  const std::size_t loading_count = standardiser.column_count();
  // As in probabilistic PCA, an axis counts only for what it has above the noise. The axes that
  // hold nothing else then start small, and are soon dropped.
  const double noise = rank == 0 ? 0 : 0.9 * axes.variances.back();
  model.loadings.means.assign(rank, loading_count);
  model.loadings.covariances.assign(get_triangle_size(rank), loading_count);
  for (std::size_t j = 0; j < loading_count; ++j) {
    for (std::size_t a = 0; a < rank; ++a) {
      const double deviation = std::sqrt(axes.variances[a] - noise);
      double& direction = axes.directions[j][a];
      model.loadings.means[a][j] = static_cast<float>(standardiser.gain(j) * direction * deviation);
      direction *= deviation / axes.variances[a];
    }
  }
  executor.parallel_for(blocks.size(), [&](std::size_t b, std::size_t /*worker*/) {
    Matrix<double> standardised;
    standardiser.apply(blocks[b], standardised);
    blocks[b].scores = {convert_matrix<float>(axes.project(standardised)),
                        Matrix<float>(get_triangle_size(rank), standardised.cols())};
  });
}

}  // namespace phenostrata
