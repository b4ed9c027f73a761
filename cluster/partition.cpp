#include "cluster/partition.hpp"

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
  options.method->require_room(galaxies);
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

Partition partition_galaxies(Backend& backend, const std::vector<std::string>& ids,
                             const CodeMatrix& codes, const CodeMatrix& rotated,
                             const ClusterOptions& options, const Observer& observer,
                             std::span<const Traits> traits) {
  const ClusterMethod& method = *options.method;
  require_feasible(codes.rows(), options);
  const Members rows = sorted_rows(ids, codes);
  Division found = method.divide(
      {&backend, codes.select(rows), method.needs_rotated ? rotated.select(rows) : CodeMatrix(),
       &rows, options.clusters, options.threshold.value_or(method.threshold.value_or(0)), &observer,
       select_traits(traits, rows)});
  number_classes(found.tree);
  Partition result{std::vector<Index>(rows.size()), 0,
                   std::move(found.tree),           found.confidence,
                   std::move(found.hierarchy),      std::move(found.datasets)};
  for (const Members& members : found.clusters) {
    ++result.count;
    for (const Index member : members) {
      result.cluster[rows[member]] = result.count;
    }
  }
  for (std::size_t i = 0; i < found.confidence.size(); ++i) {
    result.confidence[rows[i]] = found.confidence[i];
  }
  return result;
}

}  // namespace vqmorph
