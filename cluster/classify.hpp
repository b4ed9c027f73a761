#pragma once

#include <string>
#include <variant>
#include <vector>

#include "cluster/divisive.hpp"
#include "cluster/linkage.hpp"
#include "cluster/uneven.hpp"

namespace vqmorph {

struct Divisive {};
struct Uneven {};
using Method = std::variant<Divisive, Uneven, Linkage>;

struct ClusterOptions {
  Method method;
  Index clusters = 0;  ///< 0 to let the method choose, as the uneven one always does.
  double threshold = kUnevenThreshold;
  LinkOptions link{};
};

struct Classes {
  std::vector<Index> cluster;  ///< Of each galaxy, from 1, numbered from left to right.
  Index count = 0;
  Tree tree;                     ///< From a linkage.
  std::vector<Branch> branches;  ///< From the uneven method.
  Hierarchy hierarchy;           ///< These two from the divisive method.
  std::vector<double> confidence;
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
