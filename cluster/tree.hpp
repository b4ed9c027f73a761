#pragma once

#include <functional>
#include <vector>

#include "base/index.hpp"

namespace vqmorph {

/// A row of SciPy's linkage matrix: nodes below n are galaxies, and node n + i is merge i.
struct Merge {
  Index left = 0;
  Index right = 0;
  double height = 0;
  Index size = 0;

  bool operator==(const Merge&) const = default;
};

/// Galaxies' row numbers.
using Members = std::vector<Index>;

/// The n - 1 merges of n galaxies, lowest first.
struct Tree {
  std::vector<Merge> merges;

  [[nodiscard]] Index galaxies() const { return std::ssize(merges) + 1; }
  [[nodiscard]] Index root() const { return 2 * galaxies() - 2; }
  [[nodiscard]] const Merge& merge_at(Index node) const { return merges[node - galaxies()]; }

  /// The galaxies under a node, left to right.
  [[nodiscard]] Members members(Index node) const;

  /// Descends from `node` through the merges that `split` accepts; gives the nodes where it stops,
  /// left to right.
  [[nodiscard]] std::vector<Index> descend(Index node,
                                           const std::function<bool(Index)>& split) const;

  /// Undoes the top merges to leave exactly `count` nodes.
  [[nodiscard]] std::vector<Index> cut(Index count) const;

  /// The number of clusters, from 2 to 50, that lasts over the widest span of height.
  [[nodiscard]] Index most_persistent_count() const;
};

}  // namespace vqmorph
