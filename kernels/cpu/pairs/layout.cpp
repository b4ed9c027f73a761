#include "kernels/cpu/pairs/layout.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/cpu/floats.hpp"

namespace vqmorph::cpu {
namespace {

/// Copies a galaxy's planes to every `step`th word.
void copy_planes(const ClosePairs& op, Index galaxy, std::uint64_t* to, Index step) {
  for (Index plane = 0; plane < op.words * op.bits; ++plane) {
    to[plane * step] = op.planes.data[plane * op.stride + galaxy];
  }
}

}  // namespace

std::vector<std::int32_t> by_size(const ClosePairs& op, ClusterRange range) {
  const auto key = [&](Index cluster) {
    return std::min<Index>(cluster_size(op, cluster), kDealtSize);
  };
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

TableKeys::TableKeys(const BitPlanes& codes, Index galaxy) {
  // Each of a byte's bits, in a byte of its own.
  static constexpr auto kApart = [] {
    std::array<std::uint64_t, 256> apart{};
    for (std::size_t byte = 1; byte < apart.size(); ++byte) {
      apart[byte] = apart[byte / 2] << 8U | (byte % 2 * kScale);
    }
    return apart;
  }();
  std::array<std::uint64_t, 8> keys{};
  for (Index bit = 0; bit < codes.bits; ++bit) {
    const std::uint64_t plane = codes.planes.data[bit * codes.stride + galaxy];
    for (unsigned i = 0; i < keys.size(); ++i) {
      keys[i] |= kApart[plane >> 8 * i & 0xffU] << bit;
    }
  }
  keys_ = std::bit_cast<decltype(keys_)>(keys);
}

unsigned most_mismatches(const ClosePairs& op, Index cluster) {
  const float reach = std::max(op.reaches.data[cluster], 0.F);
  return static_cast<unsigned>(
      std::min<float>((op.ward ? std::sqrt(reach) : reach) + 1e-3F, TableKeys::kPositions));
}

PairRows::PairRows(const ClosePairs& op, bool with_keys)
    : planes_(
          std::make_unique_for_overwrite<std::uint64_t[]>(op.rows.galaxies() * op.words * op.bits)),
      keys_(std::make_unique_for_overwrite<TableKeys[]>(op.rows.galaxies())) {
  const Index width = op.words * op.bits;
  rows_.reserve(op.rows.count());
  for (Index next = 0; const std::int32_t cluster : by_size(op, op.rows)) {
    const std::int32_t size = cluster_size(op, cluster);
    const auto count = static_cast<float>(size);
    rows_.push_back({cluster, size, count, count * op.spreads.data[cluster] / 2,
                     op.reaches.data[cluster], most_mismatches(op, cluster), &planes_[next * width],
                     &keys_[next]});
    next += size;
  }
  constexpr Index kWorthSharing = 512;
#pragma omp parallel for schedule(dynamic, 128) if (op.rows.galaxies() > kWorthSharing)
  for (const PairRow& row : rows_) {
    for (Index member = 0; member < row.size; ++member) {
      const Index place = row.keys - keys_.get() + member;
      const Index galaxy = op.starts.data[row.cluster] + member;
      copy_planes(op, galaxy, &planes_[place * width], 1);
      if (with_keys) {
        keys_[place] = TableKeys(op, galaxy);
      }
    }
  }
}

PairGroup::PairGroup(const ClosePairs& op, ClusterList columns, int lanes)
    : dealt(columns.size() == 1),
      depth(ceil_div(cluster_size(op, columns.back()), dealt ? lanes : 1)),
      planes(reinterpret_cast<std::uint64_t*>(
          thread_scratch(2 * depth * op.words * op.bits * lanes))) {
  const Index width = op.words * op.bits;
  clusters.fill(columns.front());
  for (Index i = 0; const std::int32_t cluster : columns) {
    for (Index member = 0; member < cluster_size(op, cluster); ++member) {
      const Index lane = dealt ? member % lanes : i;
      copy_planes(op, op.starts.data[cluster] + member,
                  &planes[depths[lane]++ * width * lanes + lane], lanes);
    }
    clusters[i++] = cluster;
  }
}

}  // namespace vqmorph::cpu
