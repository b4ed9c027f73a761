// The paper's uneven iterative clustering.
#include "cluster/uneven.hpp"

#include "cluster/methods/list.hpp"

namespace vqmorph {
namespace {

ClassTree from_branches(const UnevenClusters& found) {
  ClassTree nodes;
  std::vector<Index> places;
  for (const Branch& branch : found.branches) {
    places.push_back(std::ssize(nodes));
    nodes.push_back({.parent = branch.parent < 0 ? -1 : places[branch.parent],
                     .size = branch.size,
                     .value = branch.drop,
                     .threshold = branch.d_rot});
    if (branch.outcome == Outcome::kSplit) {
      continue;
    }
    const std::string reason = branch.outcome == Outcome::kSmallDrop
                                   ? "d_rot drops too little"
                                   : fmt::format("d_rot suggests only {}", branch.suggested);
    nodes.back().reason = reason;
    for (Index i = 0; branch.suggested > 1 && i < branch.suggested; ++i) {
      nodes.push_back({.parent = places.back(),
                       .size = std::ssize(found.clusters[branch.first_cluster - 1 + i]),
                       .reason = reason});
    }
  }
  return nodes;
}

template <class T>
Dataset dataset_of(const std::string& name, const std::vector<Branch>& branches, auto property) {
  std::vector<T> values;
  values.reserve(branches.size());
  for (const Branch& branch : branches) {
    values.emplace_back(std::invoke(property, branch));
  }
  return {"branches/" + name, std::move(values)};
}

Division divide(const ClusterJob& job) {
  const UnevenClusters found =
      cluster_unevenly(*job.backend, job.codes, job.rotated, job.threshold, job.link_options());
  const std::vector<Branch>& all = found.branches;
  return {.clusters = found.clusters,
          .tree = from_branches(found),
          .datasets = {dataset_of<Index>("parent", all, &Branch::parent),
                       dataset_of<Index>("size", all, &Branch::size),
                       dataset_of<double>("d_rot", all, &Branch::d_rot),
                       dataset_of<Index>("suggested", all, &Branch::suggested),
                       dataset_of<Index>("first_cluster", all, &Branch::first_cluster),
                       dataset_of<std::string>(
                           "outcome", all, [](const Branch& b) { return name_of(b.outcome); })}};
}

}  // namespace

ClusterMethod uneven_method() {
  return {.name = "uneven",
          .divide = divide,
          .require_room = [](Index galaxies) { require_room_to_link(galaxies, Linkage::kWard); },
          .needs_rotated = true,
          .threshold = kUnevenThreshold};
}

}  // namespace vqmorph
