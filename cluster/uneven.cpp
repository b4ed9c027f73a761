#include "cluster/uneven.hpp"

#include <algorithm>
#include <queue>

#include "cluster/mean_distance.hpp"

namespace vqmorph {
namespace {

Index size_of(const Tree& tree, Index node) {
  return node < tree.galaxies() ? 1 : tree.merge_at(node).size;
}

/// Where d_rot cuts a branch: its highest node that is not to be split. Nodes rise with their
/// numbers.
Index level_of_cut(const Tree& tree, const CodeMatrix& codes, Index branch, double d_rot) {
  std::priority_queue<Index> nodes;
  for (nodes.push(branch); nodes.top() >= tree.galaxies();) {
    const Merge& merge = tree.merge_at(nodes.top());
    if (std::min(size_of(tree, merge.left), size_of(tree, merge.right)) < kSmallestUnevenClass ||
        mean_distance_between(codes, tree.members(merge.left), tree.members(merge.right)) <=
            d_rot) {
      break;
    }
    nodes.pop();
    nodes.push(merge.left);
    nodes.push(merge.right);
  }
  return nodes.top();
}

}  // namespace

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
    Index parents_level = 0;
  };
  std::vector<Pending> pending{{tree.root(), -1}};
  UnevenClusters result;
  const auto members_of = [&](Index node) {
    Members members = tree.members(node);
    std::ranges::sort(members);
    return members;
  };
  const auto d_rot_of = [&](Index node) {
    return mean_distance_to_copies(codes, rotated, tree.members(node));
  };

  while (!pending.empty()) {
    const Pending branch = pending.back();
    pending.pop_back();
    const double d_rot = d_rot_of(branch.node);
    const bool stops =
        branch.parent >= 0 && result.branches[branch.parent].d_rot - d_rot <= threshold;
    const Index level =
        stops ? branch.parents_level : level_of_cut(tree, codes, branch.node, d_rot);
    const std::vector<Index> suggested =
        tree.descend(branch.node, [=](Index node) { return node > level; });

    Outcome outcome = stops ? Outcome::kSmallDrop : Outcome::kFewSuggested;
    double drop = NAN;
    if (!stops && suggested.size() > 2) {
      const Merge& top = tree.merge_at(branch.node);
      drop = d_rot - std::min(d_rot_of(top.left), d_rot_of(top.right));
      outcome = Outcome::kSplit;
      pending.push_back({top.right, std::ssize(result.branches), level});
      pending.push_back({top.left, std::ssize(result.branches), level});
    }
    result.branches.push_back({branch.parent, size_of(tree, branch.node), d_rot,
                               std::ssize(suggested), outcome, std::ssize(result.clusters) + 1,
                               drop});
    if (outcome != Outcome::kSplit) {
      std::ranges::transform(suggested, std::back_inserter(result.clusters), members_of);
    }
  }
  return result;
}

}  // namespace vqmorph
