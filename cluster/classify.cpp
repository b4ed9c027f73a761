#include "cluster/classify.hpp"

#include <algorithm>
#include <numeric>

#include "base/error.hpp"
#include "kernels/cpu/backend.hpp"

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

void require_feasible(Index galaxies, const ClusterOptions& options) {
  if (options.clusters > galaxies) {
    fail("too few galaxies: {} cannot make {} clusters", galaxies, options.clusters);
  }
  if (const auto* linkage = std::get_if<Linkage>(&options.method)) {
    require_room_to_link(galaxies, *linkage);
  } else if (std::holds_alternative<Uneven>(options.method)) {
    require_room_to_link(galaxies, Linkage::kWard);
  } else {
    require_room_to_divide(galaxies);
  }
}

void check_against_cpu(Backend& device, const CodeMatrix& codes) {
  Members rows(std::min<Index>(codes.rows(), 300));
  std::iota(rows.begin(), rows.end(), 0);
  const CodeMatrix few = codes.select(rows);
  const std::unique_ptr<Backend> cpu = make_cpu_backend();
  for (const Linkage method : {Linkage::kWard, Linkage::kAverage, Linkage::kComplete}) {
    if (link(device, few, method).merges != link(*cpu, few, method).merges) {
      fail(
          "the GPU ({}) disagrees with the CPU on the tree of a test batch; "
          "please report this",
          device.description());
    }
  }
}

Classes classify(Backend& backend, const std::vector<std::string>& ids, const CodeMatrix& codes,
                 const CodeMatrix& rotated, const ClusterOptions& options) {
  const Index n = codes.rows();
  require_feasible(n, options);
  const Members rows = sorted_rows(ids, codes);
  Classes classes;
  std::vector<Members> clusters;
  if (std::holds_alternative<Divisive>(options.method)) {
    DivisiveClusters divisive = cluster_divisively(codes.select(rows), options.clusters);
    clusters = std::move(divisive.clusters);
    classes.hierarchy = std::move(divisive.hierarchy);
    classes.confidence.resize(n);
    for (Index i = 0; i < n; ++i) {
      classes.confidence[rows[i]] = divisive.confidences[i];
    }
  } else if (const auto* linkage = std::get_if<Linkage>(&options.method)) {
    Tree& tree = classes.tree = link(backend, codes.select(rows), *linkage, options.link);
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
    UnevenClusters uneven = cluster_unevenly(backend, codes.select(rows), rotated.select(rows),
                                             options.threshold, options.link);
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
