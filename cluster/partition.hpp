#pragma once

#include <string>
#include <vector>

#include "cluster/method.hpp"

namespace vqmorph {

struct ClusterOptions {
  const ClusterMethod* method = &cluster_methods().front();
  Index clusters = 0;                 ///< 0 to let the method choose.
  std::optional<double> threshold{};  ///< For a method that has one; by default, its own.
};

/// The classes of some galaxies, in the order of the input.
struct Partition {
  std::vector<Index> cluster;  ///< Of each galaxy, from 1, numbered from left to right.
  Index count = 0;
  ClassTree tree{};  ///< From here on, as in Division.
  std::vector<double> confidence{};
  std::optional<Hierarchy> hierarchy{};
  std::vector<Dataset> datasets{};
};

/// Those of these rows; none if there are none.
inline std::vector<Traits> select_traits(std::span<const Traits> traits, const Members& rows) {
  std::vector<Traits> chosen(traits.empty() ? 0 : rows.size());
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    chosen[i] = traits[rows[i]];
  }
  return chosen;
}

/// Throws if there are too few galaxies for the clusters, or too many for the method.
void require_feasible(Index galaxies, const ClusterOptions& options);

/// Throws unless the back end gives the first few galaxies the trees that the CPU does.
void check_against_cpu(Backend& device, const CodeMatrix& codes);

/// Hamming distances tie all the time, and a linkage settles ties by row. So this works on the rows
/// sorted by code and then by id, and the same galaxies get the same classes in any order.
Partition partition_galaxies(Backend& backend, const std::vector<std::string>& ids,
                             const CodeMatrix& codes, const CodeMatrix& rotated,
                             const ClusterOptions& options, const Observer& observer = {},
                             std::span<const Traits> traits = {});

}  // namespace vqmorph
