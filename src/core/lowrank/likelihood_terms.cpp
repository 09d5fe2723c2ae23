#include "lowrank/likelihood_terms.h"

#include <array>
#include <cmath>

#include "base/pack_math.h"

namespace phenostrata {
namespace {

// One item's rows of a block.
struct Rows {
  const float* observations;
  View<const float> means, variances;
  View<float> gradients, hessians;
};

template <int Bytes>
PHENOSTRATA_INLINE void add_statistics(OffsetStatistics& statistics, const Floats<Bytes>& response,
                                       const Floats<Bytes>& first, const Floats<Bytes>& second) {
  statistics.first += if_observed(response, first).reduce_sum();
  statistics.second += if_observed(response, second).reduce_sum();
}

// The probability of a response at or below a threshold, and its derivative in the threshold.
template <int Bytes>
struct CumulativeProbability {
  Floats<Bytes> probability = 0.0F;
  Floats<Bytes> density = 0.0F;

  // Averages over three Gauss-Hermite nodes: the mean, and sqrt(3) deviations to either side.
  // `odds` are those against at the mean, and the outer nodes multiply them by `upper_factor` and
  // `lower_factor`.
  PHENOSTRATA_INLINE CumulativeProbability(const Floats<Bytes>& odds,
                                           const Floats<Bytes>& upper_factor,
                                           const Floats<Bytes>& lower_factor) {
    add_node(odds, 2.0F / 3);
    add_node(odds * upper_factor, 1.0F / 6);
    add_node(odds * lower_factor, 1.0F / 6);
  }
  PHENOSTRATA_INLINE void add_node(const Floats<Bytes>& odds, float weight) {
    const Floats<Bytes> node_probability = 1.0F / (1.0F + odds);
    probability += node_probability * weight;
    density += node_probability * (1.0F - node_probability) * weight;
  }
};

// A response between the thresholds a and b has the probability F(b) (1 - F(a)) (1 - exp(a - b)).
// The threshold scale is taken at its mean, with a Gauss-Newton Hessian.
template <bool HasResponseStyle>
struct Ordinal {
  template <int Bytes>
  PHENOSTRATA_INLINE static void run(const Item& item, const Rows& rows,
                                     OffsetStatistics* statistics) {
    using F = Floats<Bytes>;
    const double pivot = HasResponseStyle ? item.pivot : 0;
    const F max_level = static_cast<float>(item.offsets.size());
    for (std::size_t i = 0; i < rows.means.cols; i += F::lanes) {
      const F response = F::load(rows.observations + i);
      const F mean = F::load(rows.means[0] + i) - static_cast<float>(pivot);
      const F variance = max(F::load(rows.variances[0] + i), F(1e-12F));
      F threshold_scale = 1.0F;
      if constexpr (HasResponseStyle) {
        const F log_scale = F::load(rows.means[1] + i);
        threshold_scale =
            compute_bounded_exp(min(max(log_scale, F(-max_log_scale)), F(max_log_scale)));
      }
      F lower_threshold = -1e3F;
      F upper_threshold = 1e3F;
      F level = 0.0F;
      for (const double offset : item.offsets) {
        const F cut = threshold_scale * static_cast<float>(offset - pivot);
        upper_threshold = if_equal(response, level, cut, upper_threshold);
        level += 1.0F;
        lower_threshold = if_equal(response, level, cut, lower_threshold);
      }
      const F upper_factor = compute_bounded_exp(
          min(variance * compute_inverse_sqrt(variance) * 1.7320508F, F(12.0F)));
      const F lower_factor = 1.0F / upper_factor;
      const CumulativeProbability<Bytes> lower_cdf(compute_bounded_exp(mean - lower_threshold),
                                                   upper_factor, lower_factor);
      const CumulativeProbability<Bytes> upper_cdf(compute_bounded_exp(mean - upper_threshold),
                                                   upper_factor, lower_factor);
      if_observed(response, lower_cdf.probability + upper_cdf.probability - 1.0F)
          .store(rows.gradients[0] + i);
      if_observed(response, lower_cdf.density + upper_cdf.density).store(rows.hessians[0] + i);
      if constexpr (HasResponseStyle) {
        const F width = min(max(upper_threshold - lower_threshold, F(1e-2F)), F(25.0F));
        const F width_term = width / (compute_bounded_exp(width) - 1.0F);
        const F a = if_equal(response, F(0.0F), F(0.0F), lower_threshold);
        const F b = if_equal(response, max_level, F(0.0F), upper_threshold);
        const F gradient =
            b * (1.0F - upper_cdf.probability) - a * lower_cdf.probability + width_term;
        const F second_derivative = b * b * upper_cdf.density + a * a * lower_cdf.density;
        if_observed(response, gradient).store(rows.gradients[1] + i);
        if_observed(response, second_derivative + width_term * (width_term + width))
            .store(rows.hessians[1] + i);
      }
      if (statistics == nullptr) continue;
      const F attenuation = compute_inverse_sqrt(variance * logistic_attenuation + 1.0F);
      for (std::size_t c = 0; c < item.offsets.size(); ++c) {
        const F cut = threshold_scale * static_cast<float>(item.offsets[c] - pivot);
        const F probability = 1.0F / (1.0F + compute_bounded_exp((mean - cut) * attenuation));
        add_statistics(statistics[c], response, probability,
                       probability * (1.0F - probability) * attenuation * threshold_scale);
      }
    }
  }
};

struct Gaussian {
  template <int Bytes>
  PHENOSTRATA_INLINE static void run(const Item& item, const Rows& rows,
                                     OffsetStatistics* statistics) {
    using F = Floats<Bytes>;
    const F precision = static_cast<float>(1 / item.noise_variance);
    for (std::size_t i = 0; i < rows.means.cols; i += F::lanes) {
      const F response = F::load(rows.observations + i);
      const F residual =
          response - static_cast<float>(item.offsets[0]) - F::load(rows.means[0] + i);
      if_observed(response, residual * precision).store(rows.gradients[0] + i);
      if_observed(response, precision).store(rows.hessians[0] + i);
      if (statistics == nullptr) continue;
      add_statistics(*statistics, response, residual,
                     residual * residual + F::load(rows.variances[0] + i));
    }
  }
};

// The tilted bound of Knowles and Minka (2011) on the expected log-likelihood. Its probabilities
// solve p = softmax(mean + (1/2 - p) * variance), and its Hessian is diagonal.
struct Multinomial {
  template <int Bytes>
  PHENOSTRATA_INLINE static void run(const Item& item, const Rows& rows) {
    using F = Floats<Bytes>;
    const std::size_t level_count = item.offsets.size();
    // Until the last loop, the gradients hold the probabilities and the Hessians are scratch.
    for (std::size_t i = 0; i < rows.means.cols; i += F::lanes) {
      F max_variance = 0.0F;
      for (std::size_t c = 0; c < level_count; ++c) {
        max_variance = max(F::load(rows.variances[c] + i), max_variance);
        F(0.5F).store(rows.gradients[c] + i);
      }
      for (std::size_t iteration = 0; iteration < 6; ++iteration) {
        F total = 0.0F;
        for (std::size_t c = 0; c < level_count; ++c) {
          const F tilt = (0.5F - F::load(rows.gradients[c] + i)) * F::load(rows.variances[c] + i);
          const F odds = compute_bounded_exp(F::load(rows.means[c] + i) +
                                             static_cast<float>(item.offsets[c]) + tilt);
          odds.store(rows.hessians[c] + i);
          total += odds;
        }
        const F step = iteration == 0 ? F(1.0F) : 1.0F / (1.0F + max_variance * 0.25F);
        for (std::size_t c = 0; c < level_count; ++c) {
          ((F::load(rows.hessians[c] + i) / total - F::load(rows.gradients[c] + i)) * step)
              .add_to(rows.gradients[c] + i);
        }
      }
      const F response = F::load(rows.observations + i);
      for (std::size_t c = 0; c < level_count; ++c) {
        const F probability = F::load(rows.gradients[c] + i);
        const F indicator = if_equal(response, F(static_cast<float>(c)), F(1.0F), F(0.0F));
        if_observed(response, indicator - probability).store(rows.gradients[c] + i);
        if_observed(response, probability * (1.0F - probability)).store(rows.hessians[c] + i);
      }
    }
  }
};

}  // namespace

void differentiate_likelihood(const std::vector<Item>& items, View<const float> observations,
                              LikelihoodTerms& likelihood_terms, OffsetStatistics* statistics) {
  likelihood_terms.gradients.reshape(likelihood_terms.means.rows(), observations.cols);
  likelihood_terms.hessians.reshape(likelihood_terms.means.rows(), observations.cols);
  for (std::size_t index = 0, first = 0; index < items.size(); ++index) {
    const Item& item = items[index];
    const std::size_t width = item.width();
    const Rows rows{observations[index],
                    likelihood_terms.means.const_view().row_range(first, width),
                    likelihood_terms.variances.const_view().row_range(first, width),
                    likelihood_terms.gradients.view().row_range(first, width),
                    likelihood_terms.hessians.view().row_range(first, width)};
    if (item.has_response_style()) {
      dispatch<Ordinal<true>>(item, rows, statistics);
    } else if (item.likelihood == Likelihood::ordinal) {
      dispatch<Ordinal<false>>(item, rows, statistics);
    }
    if (item.likelihood == Likelihood::gaussian) dispatch<Gaussian>(item, rows, statistics);
    if (item.likelihood == Likelihood::multinomial) dispatch<Multinomial>(item, rows);
    first += width;
    if (statistics != nullptr) statistics += item.offsets.size();
  }
}

}  // namespace phenostrata
