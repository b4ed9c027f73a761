#include "cluster/classify.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "cluster/distance_matrix.hpp"

namespace vqmorph {
namespace {

Members sorted_rows(const std::vector<std::string>& ids, const CodeMatrix& codes) {
  Members rows(codes.rows());
  std::iota(rows.begin(), rows.end(), 0);
  std::ranges::sort(rows, [&](Index a, Index b) {
    const auto [in_a, in_b] = std::ranges::mismatch(codes.row(a), codes.row(b));
    return in_a == codes.row(a).end() ? ids[a] < ids[b] : *in_a < *in_b;
  });
  return rows;
}

}  // namespace

void require_feasible(const CodeMatrix& codes, const ClusterOptions& options) {
  if (options.clusters > codes.rows()) {
    fail("too few galaxies: {} cannot make {} clusters", codes.rows(), options.clusters);
  }
  DistanceMatrix::require_room(codes.rows());
}

Classes classify(Backend& backend, const std::vector<std::string>& ids, const CodeMatrix& codes,
                 const CodeMatrix& rotated, const ClusterOptions& options) {
  const Index n = codes.rows();
  require_feasible(codes, options);
  const Members rows = sorted_rows(ids, codes);
  Classes classes;
  std::vector<Members> clusters;
  if (options.linkage) {
    Tree& tree = classes.tree = link(backend, codes.select(rows), *options.linkage);
    for (const Index node :
         tree.cut(options.clusters > 0 ? options.clusters : tree.most_persistent_count())) {
      clusters.push_back(tree.members(node));
    }
    for (Merge& merge : tree.merges) {
      for (Index* node : {&merge.left, &merge.right}) {
        *node = *node < n ? rows[*node] : *node;
      }
    }
  } else {
    UnevenClusters uneven =
        cluster_unevenly(backend, codes.select(rows), rotated.select(rows), options.threshold);
    clusters = std::move(uneven.clusters);
    classes.branches = std::move(uneven.branches);
  }
  classes.cluster.resize(n);
  for (const Members& members : clusters) {
    ++classes.count;
    for (const Index member : members) {
      classes.cluster[rows[member]] = classes.count;
    }
  }
  return classes;
}

}  // namespace vqmorph
