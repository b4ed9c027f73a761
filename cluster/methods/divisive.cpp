// Top down, by bisection. It takes linear time on the host, and has no use for a GPU.
#include "cluster/methods/list.hpp"

namespace vqmorph {
namespace {

ClassTree from_hierarchy(const Hierarchy& hierarchy, bool count_given) {
  const std::vector<Index> splits = hierarchy.splits();
  const double threshold = count_given ? NAN : kMinGain;
  return list_binary_tree(0, [&](Index node) -> BinaryNode {
    const Index size = hierarchy.sizes[node];
    if (const Index split = splits[node]; split >= 0) {
      const char* by = hierarchy.anchored && split == 0 ? "early against late" : "";
      return {{.size = size, .value = hierarchy.gains[split], .threshold = threshold, .reason = by},
              2 * split + 1,
              2 * split + 2};
    }
    const NextSplit next = hierarchy.next.at(node);
    const char* reason =
        count_given ? "as many classes as were asked for" : "the most classes reached";
    if (!(next.gain > 0)) {
      reason = "nothing to divide";
    } else if (!count_given && next.noise) {
      reason = "no clearer than noise";
    } else if (!count_given && next.gain <= kMinGain) {
      reason = "gain under the threshold";
    } else if (!count_given && next.lopsided) {
      reason = "one side too small";
    }
    return {{.size = size, .value = next.gain, .threshold = threshold, .reason = reason}};
  });
}

Division divide(const ClusterJob& job) {
  DivisiveClusters found = cluster_divisively(job.codes, job.clusters, *job.observer, job.traits);
  ClassTree tree = from_hierarchy(found.hierarchy, job.clusters > 0);
  return {std::move(found.clusters), std::move(tree), std::move(found.confidences),
          std::move(found.hierarchy)};
}

}  // namespace

ClusterMethod divisive_method() {
  return {.name = "divisive",
          .divide = divide,
          .require_room = require_room_to_divide,
          .uses_backend = false};
}

}  // namespace vqmorph
