#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/linkage.hpp"
#include "cluster/uneven.hpp"

namespace vqmorph {

struct ClusterOptions {
  std::optional<Linkage> linkage;  ///< Empty for the uneven method.
  Index clusters = 0;              ///< For a linkage; 0 for its most persistent number.
  double threshold = kUnevenThreshold;
  LinkOptions link{};
};

struct Classes {
  std::vector<Index> cluster;  ///< Of each galaxy, from 1, numbered from left to right.
  Index count = 0;
  Tree tree;                     ///< From a linkage.
  std::vector<Branch> branches;  ///< From the uneven method.
};

/// Throws if there are too few galaxies for the clusters, or too many for the method.
void require_feasible(Index galaxies, const ClusterOptions& options);

/// Throws unless the back end gives the first few galaxies the trees that the CPU does.
void check_against_cpu(Backend& device, const CodeMatrix& codes);

/// Hamming distances tie all the time, and a linkage settles ties by row. So this works on the rows
/// sorted by code and then by id, and the same galaxies get the same classes in any order.
Classes classify(Backend& backend, const std::vector<std::string>& ids, const CodeMatrix& codes,
                 const CodeMatrix& rotated, const ClusterOptions& options);

}  // namespace vqmorph
