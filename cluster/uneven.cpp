#include "cluster/uneven.hpp"

#include <algorithm>
#include <numeric>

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
                                const CodeMatrix& rotated, double threshold, const LinkOptions& options) {
  struct Pending {
    Members members;
    Index parent;
  };
  Members everyone(codes.rows());
  std::iota(everyone.begin(), everyone.end(), 0);
  std::vector<Pending> pending{{everyone, -1}};
  UnevenClusters result;

  while (!pending.empty()) {
    const Pending branch = std::move(pending.back());
    pending.pop_back();
    const Tree tree = link(backend, codes.select(branch.members), Linkage::kWard, options);
    const auto members_of = [&](Index node) {
      Members members = tree.members(node);
      for (Index& member : members) {
        member = branch.members[member];
      }
      std::ranges::sort(members);
      return members;
    };
    const double d_rot = mean_distance_within(rotated, branch.members);
    const std::vector<Index> suggested = tree.descend(tree.root(), [&](Index node) {
      const Merge& merge = tree.merge_at(node);
      return mean_distance_between(codes, members_of(merge.left), members_of(merge.right)) > d_rot;
    });

    Outcome outcome = Outcome::kFewSuggested;
    if (suggested.size() > 2) {
      const Members left = members_of(tree.merges.back().left);
      const Members right = members_of(tree.merges.back().right);
      const double lower =
          std::min(mean_distance_within(rotated, left), mean_distance_within(rotated, right));
      outcome = d_rot - lower <= threshold ? Outcome::kSmallDrop : Outcome::kSplit;
      if (outcome == Outcome::kSplit) {
        pending.push_back({right, std::ssize(result.branches)});
        pending.push_back({left, std::ssize(result.branches)});
      }
    }
    result.branches.push_back({branch.parent, std::ssize(branch.members), d_rot,
                               std::ssize(suggested), outcome, std::ssize(result.clusters) + 1});
    if (outcome != Outcome::kSplit) {
      std::ranges::transform(suggested, std::back_inserter(result.clusters), members_of);
    }
  }
  return result;
}

}  // namespace vqmorph
