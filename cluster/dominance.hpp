// The paper's description of a cluster by the visual types of its members.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/index.hpp"
#include "base/label.hpp"

namespace vqmorph {

inline constexpr std::array<std::string_view, 5> kTypeNames{"E", "S0", "eSp", "lSp", "Irr"};

/// The place in kTypeNames of the rounded T-Type, unless it is off the scale of -6 to 10.
std::optional<std::size_t> type_of(const Label& label);

/// The label's own word, or else whether its type is a spiral or irregular.
std::optional<bool> is_late(const Label& label);

/// Fractions are of a cluster's galaxies that the catalogue lists. A dominance is that fraction
/// divided by the same in the whole set. What is undefined is NaN.
struct ClusterProfile {
  Index size = 0;
  Index labelled = 0;
  double late_fraction = 0;  ///< Of those known to be early or late.
  double mean_ttype = 0;
  std::array<double, kTypeNames.size()> dominance{};
  double barred_fraction = 0;  ///< Only S0s and spirals count as barred or unbarred.
  double barred_dominance = 0;
  double unbarred_dominance = 0;

  /// The types whose dominance exceeds 1, such as "E/S0".
  [[nodiscard]] std::string types() const;
  /// "strong", "weak" or "none"; empty if the set has no barred galaxy.
  [[nodiscard]] std::string bar() const;
};

/// `cluster` numbers each galaxy's, from 1 to `count`. `labels` may be empty.
std::vector<ClusterProfile> profile_clusters(std::span<const Index> cluster, Index count,
                                             const Labels& labels);

}  // namespace vqmorph
