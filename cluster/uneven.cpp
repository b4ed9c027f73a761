#include "cluster/uneven.hpp"

#include <algorithm>

#include "cluster/mean_distance.hpp"

namespace vqmorph {

std::string_view name_of(Outcome outcome) {
  switch (outcome) {
    case Outcome::kFewSuggested:
      return "few_suggested";
    case Outcome::kSmallDrop:
      return "small_drop";
    default:
      return "split";
  }
}

UnevenClusters cluster_unevenly(Backend& backend, const CodeMatrix& codes,
                                const CodeMatrix& rotated, double threshold,
                                const LinkOptions& options) {
  // No Ward merge inside a branch depends on the galaxies outside it, and nor does the tie rule. So
  // clustering a branch afresh gives its part of the first tree again, and one tree serves for all.
  const Tree tree = link(backend, codes, Linkage::kWard, options);
  struct Pending {
    Index node;
    Index parent;
  };
  std::vector<Pending> pending{{tree.root(), -1}};
  UnevenClusters result;
  const auto members_of = [&](Index node) {
    Members members = tree.members(node);
    std::ranges::sort(members);
    return members;
  };
  const auto size_of = [&](Index node) {
    return node < tree.galaxies() ? 1 : tree.merge_at(node).size;
  };
  const auto d_rot_of = [&](Index node) {
    return mean_distance_within(rotated, tree.members(node));
  };

  while (!pending.empty()) {
    const Pending branch = pending.back();
    pending.pop_back();
    const double d_rot = d_rot_of(branch.node);
    const std::vector<Index> suggested = tree.descend(branch.node, [&](Index node) {
      const Merge& merge = tree.merge_at(node);
      return std::min(size_of(merge.left), size_of(merge.right)) >= kSmallestUnevenClass &&
             mean_distance_between(codes, tree.members(merge.left), tree.members(merge.right)) >
                 d_rot;
    });

    Outcome outcome = Outcome::kFewSuggested;
    double drop = NAN;
    if (suggested.size() > 2) {
      const Merge& top = tree.merge_at(branch.node);
      drop = d_rot - std::min(d_rot_of(top.left), d_rot_of(top.right));
      outcome = drop <= threshold ? Outcome::kSmallDrop : Outcome::kSplit;
      if (outcome == Outcome::kSplit) {
        pending.push_back({top.right, std::ssize(result.branches)});
        pending.push_back({top.left, std::ssize(result.branches)});
      }
    }
    result.branches.push_back({branch.parent, size_of(branch.node), d_rot, std::ssize(suggested),
                               outcome, std::ssize(result.clusters) + 1, drop});
    if (outcome != Outcome::kSplit) {
      std::ranges::transform(suggested, std::back_inserter(result.clusters), members_of);
    }
  }
  return result;
}

}  // namespace vqmorph
