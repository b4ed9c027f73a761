#pragma once

#include <span>
#include <vector>

#include "base/code_matrix.hpp"
#include "cluster/tree.hpp"

namespace vqmorph {

/// What a boundary makes of one galaxy.
struct Verdict {
  bool second = false;
  /// The chance of the same side if the code's positions were drawn again with replacement, as in
  /// the bootstrap of a phylogeny (Felsenstein 1985), by the normal approximation: 0.5 to 1.
  double support = 0;
};

/// Each position of `code` has a vote, from a table of positions x alphabet: how much nearer it is
/// to the second side's centre than to the first's. A code past the alphabet abstains.
Verdict judge(std::span<const float> votes, std::span<const Code> code);

struct Bisection {
  std::vector<float> votes;
  Members first;  ///< The side whose members are more alike.
  Members second;
  double gain = 0;  ///< By how much it lowers the `scatter`.
};

/// The sum of the members' distances to their centre, in positions. Centres defines that distance.
double scatter(const CodeMatrix& codes, const Members& members, Index alphabet);

/// Halves two or more galaxies across the first principal axis of their one-hot codes, and then
/// moves the boundary by 2-means. The first split, of all the galaxies, is the best of those that
/// start from the axis's mean and its quartiles. Identical codes are halved by row, with no votes.
Bisection bisect(const CodeMatrix& codes, const Members& members, Index alphabet);

}  // namespace vqmorph
