#pragma once

#include <span>
#include <vector>

#include "cluster/one_hot.hpp"

namespace vqmorph {

/// The side of a linear split on which a galaxy falls, with its bootstrap support.
struct SplitDecision {
  bool second = false;
  /// The chance of the same side if the code's positions were drawn again with replacement, as in
  /// the bootstrap of a phylogeny (Felsenstein 1985), by the normal approximation: 0.5 to 1.
  double support = 0;
};

/// The decision function is linear in the one-hot code. `weights` is positions x alphabet, and a
/// positive sum means the second side. A code past the alphabet has a weight of 0.
SplitDecision evaluate_split(std::span<const float> weights, std::span<const Code> code);

struct Bisection {
  std::vector<float> weights;
  Members first;  ///< The side whose members are more alike.
  Members second;
  double gain = 0;  ///< By how much it lowers the scatter.

  [[nodiscard]] bool has_two_sides() const { return !first.empty() && !second.empty(); }
};

/// Halves two or more galaxies across their principal axis, and then moves
/// the boundary by 2-means. The first split, of all the galaxies, is the best of those that
/// start from the axis's mean and its quartiles. Identical codes are halved by row, with no
/// weights.
Bisection bisect(const OneHot& space, const Members& members);

}  // namespace vqmorph
