#include "kernels/cpu/close_pairs.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <numeric>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/plans.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::cpu {
namespace {

/// A cluster this large fills most of the lanes by itself.
constexpr Index kDealtSize = 96;

std::int32_t size_of(const ClosePairs& op, Index cluster) {
  return op.starts.data[cluster + 1] - op.starts.data[cluster];
}

/// Those of kDealtSize or more count as equal, which makes it a counting sort.
std::vector<std::int32_t> by_size(const ClosePairs& op, ClusterRange range) {
  const auto key = [&](Index cluster) { return std::min<Index>(size_of(op, cluster), kDealtSize); };
  std::array<Index, kDealtSize + 2> places{};
  for (Index cluster = range.first; cluster < range.last; ++cluster) {
    ++places[key(cluster) + 1];
  }
  std::partial_sum(places.begin(), places.end(), places.begin());
  std::vector<std::int32_t> clusters(range.count());
  for (Index cluster = range.first; cluster < range.last; ++cluster) {
    clusters[places[key(cluster)]++] = static_cast<std::int32_t>(cluster);
  }
  return clusters;
}

/// Copies a galaxy's planes to every `step`th word.
void copy_planes(const ClosePairs& op, Index galaxy, std::uint64_t* to, Index step) {
  for (Index plane = 0; plane < op.words * op.bits; ++plane) {
    to[plane * step] = op.planes.data[plane * op.stride + galaxy];
  }
}

PairRows rows_of(const ClosePairs& op) {
  const Index width = op.words * op.bits;
  PairRows rows{{}, std::vector<std::uint64_t>(op.rows.galaxies() * width)};
  rows.rows.reserve(op.rows.count());
  for (Index next = 0; const std::int32_t cluster : by_size(op, op.rows)) {
    const std::int32_t size = size_of(op, cluster);
    const auto count = static_cast<float>(size);
    rows.rows.push_back({cluster, size, count, count * op.spreads.data[cluster] / 2,
                         op.reaches.data[cluster], root_of_reach(op.reaches.data[cluster])});
    for (Index member = 0; member < size; ++member) {
      copy_planes(op, op.starts.data[cluster] + member, &rows.members[next++ * width], 1);
    }
  }
  return rows;
}

void fill_group(const ClosePairs& op, std::span<const std::int32_t> clusters, int lanes,
                PairGroup& group) {
  const Index width = op.words * op.bits;
  const Index largest = size_of(op, clusters.back());
  group.dealt = largest >= kDealtSize;
  group.depth = group.dealt ? ceil_div(largest, lanes) : largest;
  group.clusters.fill(clusters.front());
  group.depths.fill(0);
  group.planes = reinterpret_cast<std::uint64_t*>(thread_scratch(2 * group.depth * width * lanes));
  for (Index i = 0; const std::int32_t cluster : clusters) {
    for (Index member = 0; member < size_of(op, cluster); ++member) {
      const Index lane = group.dealt ? member % lanes : i;
      copy_planes(op, op.starts.data[cluster] + member,
                  &group.planes[group.depths[lane]++ * width * lanes + lane], lanes);
    }
    group.clusters[i++] = cluster;
  }
}

/// Keeps of the kernel's hits those that are truly within reach.
void report(const ClosePairs& op, const PairGroup& group, std::span<const PairHit> hits,
            std::vector<ClosePair>& found) {
  found.clear();
  const auto offer = [&](std::int32_t row, std::int32_t column, std::int64_t sum) {
    if (column < row && pair_within_reach(op, row, column, sum)) {
      found.push_back({row, column, sum});
    }
  };
  for (const PairHit& hit : hits) {
    std::int64_t total = 0;
    for (unsigned lanes = hit.lanes; lanes != 0; lanes &= lanes - 1) {
      const int lane = std::countr_zero(lanes);
      total += hit.sums[lane];
      if (!group.dealt) {
        offer(hit.row, group.clusters[lane], hit.sums[lane]);
      }
    }
    if (group.dealt) {
      offer(hit.row, group.clusters.front(), total);
    }
  }
  const Index first = std::atomic_ref(*op.count.data).fetch_add(found.size());
  if (first < op.pairs.size) {
    std::copy_n(found.begin(), std::min(std::ssize(found), op.pairs.size - first),
                op.pairs.data + first);
  }
}

}  // namespace

Operation plan(const ClosePairs& op, PairKernel kernel) {
  return [op, kernel] {
    constexpr Index kWorthSharing = 1 << 16;
    *op.count.data = 0;
    const PairRows rows = rows_of(op);
    const std::vector<std::int32_t> columns = by_size(op, op.columns);
    // The largest come first, so that the threads end together.
    std::vector<std::span<const std::int32_t>> groups;
    for (std::span rest = columns; !rest.empty();
         rest = rest.first(rest.size() - groups.back().size())) {
      groups.push_back(rest.last(size_of(op, rest.back()) >= kDealtSize
                                     ? 1
                                     : std::min<std::size_t>(kernel.lanes, rest.size())));
    }
#pragma omp parallel if (op.rows.galaxies() * op.columns.galaxies() > kWorthSharing)
    {
      thread_local std::vector<PairHit> hits;
      hits.resize(std::max(hits.size(), rows.rows.size()));
      PairGroup group;
      std::vector<ClosePair> found;
#pragma omp for schedule(dynamic)
      for (const std::span clusters : groups) {
        fill_group(op, clusters, kernel.lanes, group);
        report(op, group, std::span(hits).first(kernel.scan(op, rows, group, hits.data())), found);
      }
    }
  };
}

Operation plan(const ClosePairs& op) { return plan(op, pair_kernels().front()); }

}  // namespace vqmorph::cpu
