// Small Gaussian posteriors, updated sixteen at a time with one in each lane.
#include <array>

#include "base/accumulate.h"
#include "base/pack_math.h"
#include "base/products.h"
#include "lowrank/factor_model.h"

namespace phenostrata {
namespace {

struct Rescale {
  template <int Bytes>
  PHENOSTRATA_INLINE static void scale_row(float* row, std::size_t cols, float scale) {
    using F = Floats<Bytes>;
    for (std::size_t i = 0; i < cols; i += F::lanes) (F::load(row + i) * scale).store(row + i);
  }

  template <int Bytes>
  PHENOSTRATA_INLINE static void run(View<float> means, View<float> covariances,
                                     const float* scales) {
    for (std::size_t a = 0, t = 0; a < means.rows; ++a) {
      scale_row<Bytes>(means[a], means.cols, scales[a]);
      for (std::size_t b = 0; b <= a; ++b, ++t) {
        scale_row<Bytes>(covariances[t], means.cols, scales[a] * scales[b]);
      }
    }
  }
};

struct NewtonStep {
  // Sweeping every pivot (Goodnight 1979) leaves minus the inverse, with no square root.
  template <int Bytes>
  PHENOSTRATA_INLINE static void sweep_pivots(View<float> triangle, std::size_t rank) {
    using F = Floats<Bytes>;
    std::array<F, max_rank + 1> column;
    for (std::size_t pivot = 0; pivot < rank; ++pivot) {
      for (std::size_t a = 0; a < rank; ++a) {
        column[a] = F::load(triangle[get_triangle_index(a, pivot)]);
      }
      const F inverse = 1.0F / max(column[pivot], F(1e-6F));
      for (std::size_t a = 0, t = 0; a < rank; ++a) {
        const F scaled = column[a] * inverse;
        for (std::size_t b = 0; b <= a; ++b, ++t) {
          (F::load(triangle[t]) - scaled * column[b]).store(triangle[t]);
        }
      }
      for (std::size_t a = 0; a < rank; ++a) {
        (column[a] * inverse).store(triangle[get_triangle_index(a, pivot)]);
      }
      (0.0F - inverse).store(triangle[get_triangle_index(pivot, pivot)]);
    }
  }

  template <int Bytes>
  PHENOSTRATA_INLINE static void run(View<float> means, View<float> covariances,
                                     View<const float> precision_weighted_mean, float step,
                                     float max_step_length) {
    using F = Floats<Bytes>;
    for (std::size_t i = 0; i < means.cols; i += F::lanes) {
      const View<float> triangle = covariances.col_range(i, F::lanes);
      sweep_pivots<Bytes>(triangle, means.rows);
      for (std::size_t t = 0; t < triangle.rows; ++t) {
        (0.0F - F::load(triangle[t])).store(triangle[t]);
      }
      std::array<F, max_rank + 1> deltas;
      F squared_length = 1e-12F;
      for (std::size_t a = 0; a < means.rows; ++a) {
        F delta = 0.0F - F::load(means[a] + i);
        for (std::size_t b = 0; b < means.rows; ++b) {
          delta +=
              F::load(triangle[get_triangle_index(a, b)]) * F::load(precision_weighted_mean[b] + i);
        }
        deltas[a] = delta;
        squared_length += delta * delta;
      }
      const F scale = min(compute_inverse_sqrt(squared_length) * max_step_length, F(step));
      for (std::size_t a = 0; a < means.rows; ++a) (deltas[a] * scale).add_to(means[a] + i);
    }
  }
};

}  // namespace

void Gaussians::reset_to_standard(std::size_t rank, std::size_t size) {
  means.assign(rank, size);
  covariances.assign(get_triangle_size(rank), size);
  for (std::size_t a = 0; a < rank; ++a) {
    std::fill_n(covariances[get_triangle_index(a, a)], size, 1.0F);
  }
}

void Gaussians::keep_dimensions(const std::vector<std::size_t>& retained) {
  std::vector<std::size_t> pairs;
  for (std::size_t a = 0; a < retained.size(); ++a) {
    for (std::size_t b = 0; b <= a; ++b) {
      pairs.push_back(get_triangle_index(retained[a], retained[b]));
    }
  }
  means = select_rows(means, retained);
  covariances = select_rows(covariances, pairs);
}

void Gaussians::rescale(const std::vector<float>& scales) {
  dispatch<Rescale>(means.view(), covariances.view(), scales.data());
}

void Gaussians::compute_second_moments(View<float> out) const {
  compute_row_products(means.const_view(), out);
  add_matrix(out.row_range(0, covariances.rows()), covariances.const_view());
}

void Gaussians::apply_newton_step(View<const float> precision_weighted_mean, float step,
                                  float max_step_length) {
  dispatch<NewtonStep>(means.view(), covariances.view(), precision_weighted_mean, step,
                       max_step_length);
}

}  // namespace phenostrata
