// Bottom up, as SciPy's linkages are.
#include "cluster/methods/list.hpp"

namespace vqmorph {
namespace {

ClassTree from_linkage(const Tree& tree, Index count) {
  const Index last_kept = tree.root() - count + 1;
  const double cut = count > 1 ? tree.merge_at(last_kept + 1).height : NAN;
  return list_binary_tree(tree.root(), [&](Index node) -> BinaryNode {
    if (node < tree.galaxies()) {
      return {{.size = 1, .threshold = cut, .reason = "one galaxy"}};
    }
    const Merge& merge = tree.merge_at(node);
    TreeNode described{.size = merge.size, .value = merge.height, .threshold = cut};
    if (node > last_kept) {
      return {described, merge.left, merge.right};
    }
    described.reason = "merged below the cut";
    return {described};
  });
}

/// SciPy's matrix, over the rows of the input.
Dataset linkage_matrix(const Tree& tree, const Members& rows) {
  const auto number = [&](Index node) {
    return static_cast<double>(node < tree.galaxies() ? rows[node] : node);
  };
  std::vector<double> values;
  for (const Merge& merge : tree.merges) {
    values.insert(values.end(), {number(merge.left), number(merge.right), merge.height,
                                 static_cast<double>(merge.size)});
  }
  return {"linkage", std::move(values), 4};
}

template <Linkage kLinkage>
Division divide(const ClusterJob& job) {
  const Tree tree = link(*job.backend, job.codes, kLinkage, job.link_options());
  const Index count = job.clusters > 0 ? job.clusters : tree.most_persistent_count();
  if (job.clusters == 0) {
    job.observer->note("cut at the widest gap between merges: {} clusters (see `clusters`)", count);
  }
  Division division{{}, from_linkage(tree, count)};
  for (const Index node : tree.cut(count)) {
    division.clusters.push_back(tree.members(node));
  }
  division.datasets.push_back(linkage_matrix(tree, *job.rows));
  return division;
}

template <Linkage kLinkage>
ClusterMethod method(std::string_view name) {
  return {name, divide<kLinkage>, [](Index galaxies) { require_room_to_link(galaxies, kLinkage); }};
}

}  // namespace

ClusterMethod ward_method() { return method<Linkage::kWard>("ward"); }
ClusterMethod average_method() { return method<Linkage::kAverage>("average"); }
ClusterMethod complete_method() { return method<Linkage::kComplete>("complete"); }
ClusterMethod single_method() { return method<Linkage::kSingle>("single"); }

}  // namespace vqmorph
