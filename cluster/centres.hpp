#pragma once

#include <cmath>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/code_matrix.hpp"
#include "cluster/divisive.hpp"

namespace vqmorph {

struct Assignment {
  Index cluster = 0;  ///< From 1. Unless placed, that of the nearest centre; of equals, the first.
  Index next_cluster = 0;  ///< The nearest of the others; 0 if there is only one.
  double distance = 0;
  double margin = 0;        ///< How much further that is; NaN if there is none.
  double outlier = 0;       ///< The share of the class's own members that are nearer to its centre.
  double confidence = NAN;  ///< If it was placed.
};

/// The centre of a class is how often each code occurs at each position. A galaxy's distance to it
/// is its mean Hamming distance to the members, less half that between members: 0 at the centre,
/// and for a class of one the Hamming distance.
struct Centres {
  static constexpr Index kQuantiles = 101;
  /// Of classes x positions x codes.
  static constexpr Index kMaxShares = Index{1} << 24;

  Index classes = 0;
  Index positions = 0;
  Index alphabet = 0;
  std::vector<float> shares;     ///< positions x alphabet x classes
  std::vector<float> quantiles;  ///< classes x kQuantiles, of the members' distances

  /// Empty if there are too many classes. `cluster` numbers each galaxy's, from 1 to `count`.
  static std::optional<Centres> of(const CodeMatrix& codes, std::span<const Index> cluster,
                                   Index count);

  /// The mean number of positions at which a galaxy's code is that of a class's members.
  [[nodiscard]] float agreement(std::span<const Code> code, Index cluster) const {
    float sum = 0;
    for (Index p = 0; p < positions; ++p) {
      sum += code[p] < alphabet ? shares[(p * alphabet + code[p]) * classes + cluster - 1] : 0;
    }
    return sum;
  }

  /// Galaxies that a hierarchy has `placed` keep those classes, and are only measured.
  [[nodiscard]] std::vector<Assignment> assign(const CodeMatrix& codes,
                                               std::span<const Placement> placed = {}) const;

  /// The share of these galaxies that `assign` puts in their own class; of a sample, if they and
  /// the classes are many.
  [[nodiscard]] double assigned_back(const std::vector<std::string>& ids, const CodeMatrix& codes,
                                     std::span<const Index> cluster) const;
};

}  // namespace vqmorph
