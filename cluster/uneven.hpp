#pragma once

#include <cmath>
#include <cstdint>
#include <string_view>

#include "base/code_matrix.hpp"
#include "cluster/linkage.hpp"

namespace vqmorph {

inline constexpr double kUnevenThreshold = 0.015;
/// The d_rot of one or two galaxies says little.
inline constexpr Index kSmallestUnevenClass = 3;

enum class Outcome : std::uint8_t {
  kSplit,         ///< Each child was examined.
  kFewSuggested,  ///< Stopped: d_rot suggests at most two clusters.
  kSmallDrop,     ///< Stopped: its d_rot is too little under its parent's, whose clusters stand.
};

std::string_view name_of(Outcome outcome);

/// A branch that was examined.
struct Branch {
  Index parent = -1;  ///< Its place in the list of branches; -1 for the root.
  Index size = 0;
  double d_rot = 0;
  Index suggested = 0;
  Outcome outcome = Outcome::kSplit;
  Index first_cluster = 0;  ///< The leftmost cluster under it, from 1.
  double drop = NAN;        ///< In d_rot, to the lower of its children's, if that was looked at.
};

struct UnevenClusters {
  std::vector<Members> clusters;  ///< Left to right.
  std::vector<Branch> branches;   ///< Each before its children.
};

/// The paper's uneven iterative clustering; docs/paper.md gives the rule. A branch's d_rot is the
/// mean distance from a member to its own `rotated` copy: how far orientation alone moves a code.
UnevenClusters cluster_unevenly(Backend& backend, const CodeMatrix& codes,
                                const CodeMatrix& rotated, double threshold,
                                const LinkOptions& options = {});

}  // namespace vqmorph
