#include "select/subset_distances.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "base/pack.h"
#include "distance/points.h"

namespace phenostrata {
namespace {

// Integers need no fixed order of lanes, so these kernels work on one register, not a Pack.
template <int Bytes>
struct Register {
  static constexpr std::size_t lanes = Bytes / 4;
  using Unsigned [[gnu::vector_size(Bytes)]] = std::uint32_t;
  using Signed [[gnu::vector_size(Bytes)]] = std::int32_t;
  using Real [[gnu::vector_size(Bytes)]] = float;

  // The lanes of `a` and `b` by turns, starting from lane `From` of each.
  template <std::size_t From, class Vec, std::size_t... Lane>
  PHENOSTRATA_INLINE static void interleave(Vec& out, const Vec& a, const Vec& b,
                                            std::index_sequence<Lane...> /*all*/) {
#ifdef __clang__
    out = __builtin_shufflevector(a, b, (From + Lane / 2 + Lane % 2 * lanes)...);
#else
    out = __builtin_shuffle(a, b, decltype(a < b){(From + Lane / 2 + Lane % 2 * lanes)...});
#endif
  }

  PHENOSTRATA_INLINE static void transpose(Real (&rows)[lanes]) {
    constexpr auto all = std::make_index_sequence<lanes>();
    PHENOSTRATA_UNROLL
    for (std::size_t round = 1; round < lanes; round *= 2) {
      Real next[lanes];
      PHENOSTRATA_UNROLL
      for (std::size_t i = 0; i < lanes / 2; ++i) {
        interleave<0>(next[2 * i], rows[i], rows[i + lanes / 2], all);
        interleave<lanes / 2>(next[2 * i + 1], rows[i], rows[i + lanes / 2], all);
      }
      PHENOSTRATA_UNROLL
      for (std::size_t i = 0; i < lanes; ++i) rows[i] = next[i];
    }
  }
};

enum class Term { larger, mismatch, shared_difference, shared_weight };

}  // namespace

// The distances from `TileRows` subjects, starting at `row`, to a register of them, starting at
// `col`.
template <int Bytes, std::size_t TileRows>
struct DistanceTile {
  using R = Register<Bytes>;
  using Unsigned = typename R::Unsigned;
  using Signed = typename R::Signed;
  using Real = typename R::Real;
  using Sums = Unsigned[TileRows];

  SubsetDistances& owner;
  const CodedFeatures& features;
  std::size_t row, col;
  std::size_t offset;  // Where the tile lies in the totals.

  // One feature's numbers for the tile's subjects.
  struct Feature {
    Signed values;
    Unsigned presence;
    Signed quantisation_scale;
    const std::uint32_t* origin_values;
    const std::uint32_t* origin_presence;
  };

  // What the feature adds to the pairs in the tile's row `t`.
  template <Term TermKind>
  PHENOSTRATA_INLINE static void compute_term(Signed& out, const Feature& feature, std::size_t t) {
    Signed origin;
    Broadcast<Bytes>::fill(origin, static_cast<std::int32_t>(feature.origin_values[t]));
    if constexpr (TermKind == Term::larger) {
      out = feature.values < origin ? origin : feature.values;
    } else if constexpr (TermKind == Term::mismatch) {
      out = feature.values == origin ? Signed{} : feature.quantisation_scale;
    } else {
      Unsigned origin_presence;
      Broadcast<Bytes>::fill(origin_presence, feature.origin_presence[t]);
      // `unobserved` is the largest as an unsigned number, and negative as a signed one.
      const Unsigned larger =
          feature.presence < origin_presence ? origin_presence : feature.presence;
      const auto signed_weight = reinterpret_cast<Signed>(larger);
      out = signed_weight < 0 ? Signed{} : signed_weight;
      if constexpr (TermKind == Term::shared_difference) {
        const Signed difference = feature.values - origin;
        const Signed absolute_difference = difference < 0 ? -difference : difference;
        out = absolute_difference < out ? absolute_difference : out;
      }
    }
  }

  template <Term TermKind, bool IsAdding>
  PHENOSTRATA_INLINE void apply(Sums& sums, const Subset& changed) const {
    for (const std::size_t index : changed) {
      Feature feature;
      std::memcpy(&feature.values, features.values[index] + col, Bytes);
      std::memcpy(&feature.presence, features.presence[index] + col, Bytes);
      Broadcast<Bytes>::fill(feature.quantisation_scale,
                             static_cast<std::int32_t>(features.quantisation_scales[index]));
      feature.origin_values = features.values[index] + row;
      feature.origin_presence = features.presence[index] + row;
      PHENOSTRATA_UNROLL
      for (std::size_t t = 0; t < TileRows; ++t) {
        Signed part;
        compute_term<TermKind>(part, feature, t);
        const auto bits = reinterpret_cast<Unsigned>(part);
        sums[t] = IsAdding ? sums[t] + bits : sums[t] - bits;
      }
    }
  }

  template <Term TermKind>
  PHENOSTRATA_INLINE void apply_changes(Sums& sums, CodedFeatures::Kind kind) const {
    apply<TermKind, true>(sums, owner.added_[kind]);
    apply<TermKind, false>(sums, owner.removed_[kind]);
  }

  // Adds the current totals to `sums`, unless `current` is null, and stores them as the trial's.
  PHENOSTRATA_INLINE void store_totals(Sums& sums, const std::uint32_t* current,
                                       std::uint32_t* trial) const {
    if (current != nullptr) {
      PHENOSTRATA_UNROLL
      for (std::size_t t = 0; t < TileRows; ++t) {
        Unsigned previous;
        std::memcpy(&previous, current + offset + t * R::lanes, Bytes);
        sums[t] += previous;
      }
    }
    PHENOSTRATA_UNROLL
    for (std::size_t t = 0; t < TileRows; ++t) {
      std::memcpy(trial + offset + t * R::lanes, &sums[t], Bytes);
    }
  }

  // |a - b| = 2 max(a, b) - a - b, which leaves two instructions for each number.
  PHENOSTRATA_INLINE void sum_differences(Real (&out)[R::lanes]) const {
    Sums sums = {};
    apply_changes<Term::larger>(sums, CodedFeatures::number);
    Unsigned column_sums;
    std::memcpy(&column_sums, owner.value_sums_[0] + col, Bytes);
    PHENOSTRATA_UNROLL
    for (std::size_t t = 0; t < TileRows; ++t) {
      Unsigned origin;
      Broadcast<Bytes>::fill(origin, owner.value_sums_[0][row + t]);
      sums[t] += sums[t] - column_sums - origin;
    }
    apply_changes<Term::mismatch>(sums, CodedFeatures::category);
    apply_changes<Term::shared_difference>(sums, CodedFeatures::partial);
    store_totals(sums, owner.is_incremental_ ? owner.current_.differences[0] : nullptr,
                 owner.trial_.differences[0]);
    PHENOSTRATA_UNROLL
    for (std::size_t t = 0; t < TileRows; ++t) {
      out[t] = __builtin_convertvector(reinterpret_cast<Signed>(sums[t]), Real);
    }
  }

  PHENOSTRATA_INLINE void divide_by_shared_weight(Real (&out)[R::lanes]) const {
    Sums sums = {};
    apply_changes<Term::shared_weight>(sums, CodedFeatures::partial);
    const bool has_current_weights = owner.is_incremental_ && owner.current_.has_partial;
    store_totals(sums, has_current_weights ? owner.current_.partial_weights[0] : nullptr,
                 owner.trial_.partial_weights[0]);
    Unsigned other_weight;
    Broadcast<Bytes>::fill(other_weight, owner.trial_.other_weight);
    Real unknown;
    Broadcast<Bytes>::fill(unknown, float{unknown_gower_distance});
    PHENOSTRATA_UNROLL
    for (std::size_t t = 0; t < TileRows; ++t) {
      const Real weight =
          __builtin_convertvector(reinterpret_cast<Signed>(sums[t] + other_weight), Real);
      const Real mean = out[t] / weight;
      out[t] = weight == 0 ? unknown : mean;
    }
  }

  PHENOSTRATA_INLINE void measure(Real& max_distance) const {
    Real distances[R::lanes] = {};
    sum_differences(distances);
    if (owner.trial_.has_partial) {
      divide_by_shared_weight(distances);
    } else {
      Real unit;
      Broadcast<Bytes>::fill(unit, 1 / static_cast<float>(owner.trial_.other_weight));
      PHENOSTRATA_UNROLL
      for (std::size_t t = 0; t < TileRows; ++t) distances[t] *= unit;
    }
    const View<float> square = owner.matrix_.view();
    PHENOSTRATA_UNROLL
    for (std::size_t t = 0; t < TileRows; ++t) {
      max_distance = max_distance < distances[t] ? distances[t] : max_distance;
      std::memcpy(square[row + t] + col, &distances[t], Bytes);
    }
    if (row == col) return;
    R::transpose(distances);
    PHENOSTRATA_UNROLL
    for (std::size_t t = 0; t < R::lanes; ++t) {
      std::memcpy(square[col + t] + row, &distances[t], Bytes);
    }
  }
};

struct DistanceRows {
  template <int Bytes>
  PHENOSTRATA_INLINE static void run(SubsetDistances& owner, const Executor& executor) {
    using R = Register<Bytes>;
    const CodedFeatures& features = *owner.features_;
    const std::size_t n = features.subject_count();
    sum_numeric_values<Bytes>(owner);
    typename R::Real max_distance = {};
    std::size_t offset = 0;
    for (std::size_t row = 0; row < n; row += R::lanes) {
      executor.throw_if_cancelled();
      for (std::size_t col = 0; col <= row; col += R::lanes, offset += R::lanes * R::lanes) {
        if (n - row > R::lanes / 2) {
          DistanceTile<Bytes, R::lanes>{owner, features, row, col, offset}.measure(max_distance);
        } else {
          DistanceTile<Bytes, R::lanes / 2>{owner, features, row, col, offset}.measure(
              max_distance);
        }
      }
    }
    // A subject's distance to itself may be "unknown" here, and the padding varies by level.
    owner.max_distance_ = owner.trial_.has_partial ? float{unknown_gower_distance} : 0;
    for (std::size_t lane = 0; lane < R::lanes; ++lane) {
      owner.max_distance_ = std::max(owner.max_distance_, float{max_distance[lane]});
    }
  }

  template <int Bytes>
  PHENOSTRATA_INLINE static void sum_numeric_values(SubsetDistances& owner) {
    using P = Pack<std::uint32_t, Bytes>;
    const Matrix<std::uint32_t>& values = owner.features_->values;
    for (std::size_t i = 0; i < values.cols(); i += P::lanes) {
      P sum = 0U;
      for (const auto added_feature : owner.added_[CodedFeatures::number]) {
        sum += P::load(values[added_feature] + i);
      }
      for (const auto out : owner.removed_[CodedFeatures::number]) {
        sum = sum - P::load(values[out] + i);
      }
      sum.store(owner.value_sums_[0] + i);
    }
  }
};

void SubsetDistances::attach(const CodedFeatures& features) {
  features_ = &features;
  current_.subset.clear();
  counts_.assign(features.kind.size(), 0);
  value_sums_.reshape(1, features.subject_count());
  matrix_.assign(get_padded_size(features.subject_count()), features.subject_count());
}

// Recomputes from zero where that takes fewer features than the change does.
void SubsetDistances::list_changes() {
  const auto collect_changes = [&](const Subset& subset, std::int32_t sign, ByKind& changed) {
    std::size_t change_count = 0;
    for (Subset& features : changed) features.clear();
    for (const std::size_t feature : subset) {
      if (counts_[feature] * sign <= 0) continue;
      counts_[feature] -= sign;
      changed[features_->kind[feature]].push_back(feature);
      ++change_count;
    }
    return change_count;
  };
  for (const std::size_t feature : trial_.subset) ++counts_[feature];
  for (const std::size_t feature : current_.subset) --counts_[feature];
  const std::size_t changes =
      collect_changes(trial_.subset, 1, added_) + collect_changes(current_.subset, -1, removed_);
  is_incremental_ = !current_.subset.empty() && changes < trial_.subset.size();
  if (is_incremental_ || current_.subset.empty()) return;
  for (const std::size_t feature : trial_.subset) ++counts_[feature];
  collect_changes(trial_.subset, 1, added_);
  for (Subset& features : removed_) features.clear();
}

void SubsetDistances::measure(const Subset& subset, const Executor& executor) {
  trial_.subset = subset;
  trial_.other_weight = 0;
  trial_.has_partial = false;
  for (const std::size_t feature : subset) {
    const bool partial = features_->kind[feature] == CodedFeatures::partial;
    trial_.has_partial |= partial;
    trial_.other_weight += partial ? 0 : features_->quantisation_scales[feature];
  }
  const std::size_t cells = matrix_.rows() * (matrix_.rows() + row_padding) / 2;
  trial_.differences.reshape(1, cells);
  if (trial_.has_partial) trial_.partial_weights.reshape(1, cells);
  list_changes();
  dispatch<DistanceRows>(*this, executor);
  if (!trial_.has_partial) return;
  for (std::size_t i = 0; i < matrix_.cols(); ++i) matrix_[i][i] = 0;
}

void SubsetDistances::accept_subset() { std::swap(current_, trial_); }

}  // namespace phenostrata
