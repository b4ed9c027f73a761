#include "explore/nearest_neighbours.hpp"

#include <array>
#include <cmath>

#include "base/vectorised.hpp"

namespace vqmorph {
namespace {

constexpr Index kLanes = 64;
constexpr Index kQueries = 4;

/// `blocks` holds kLanes references at a time: half of their squared lengths, and then each of
/// their numbers. A query's `ranks` are half its squared distances, less a constant, and `least` is
/// the lowest in each lane.
VQ_VECTORISED void rank_references(const float* blocks, Index padded, Index length,
                                   const float* queries, float* __restrict ranks,
                                   float* __restrict least) {
  std::fill_n(least, kQueries * kLanes, INFINITY);
  for (Index first = 0; first < padded; first += kLanes, blocks += (length + 1) * kLanes) {
    float sums[kQueries][kLanes];
    for (auto& sum : sums) {
      std::copy_n(blocks, kLanes, sum);
    }
    for (Index i = 0; i < length; ++i) {
#pragma GCC unroll 4
      for (Index q = 0; q < kQueries; ++q) {
#pragma omp simd
        for (Index lane = 0; lane < kLanes; ++lane) {
          sums[q][lane] -= queries[q * length + i] * blocks[(i + 1) * kLanes + lane];
        }
      }
    }
    for (Index q = 0; q < kQueries; ++q) {
#pragma omp simd
      for (Index lane = 0; lane < kLanes; ++lane) {
        const float sum = sums[q][lane];
        ranks[q * padded + first + lane] = sum;
        least[q * kLanes + lane] = sum < least[q * kLanes + lane] ? sum : least[q * kLanes + lane];
      }
    }
  }
}

/// The `count` lowest ranks are no higher than the lowest of `count` lanes, so only those lanes
/// are searched.
void select_lowest(std::span<const float> ranks, const float* least, Index count,
                   std::vector<NearNeighbour>& found) {
  std::array<float, kLanes> sorted{};
  std::copy_n(least, kLanes, sorted.begin());
  std::ranges::nth_element(sorted, sorted.begin() + count - 1);
  const float bound = sorted.at(count - 1);
  found.clear();
  for (Index lane = 0; lane < kLanes; ++lane) {
    for (Index row = lane; least[lane] <= bound && row < std::ssize(ranks); row += kLanes) {
      if (ranks[row] <= bound) {
        found.push_back({ranks[row], static_cast<std::int32_t>(row)});
      }
    }
  }
  std::ranges::sort(found);
  found.resize(count);
}

float squared_length(std::span<const float> row) {
  return std::inner_product(row.begin(), row.end(), row.begin(), 0.F);
}

}  // namespace

void for_nearest(const Descriptors& references, const Descriptors& queries, Index count,
                 const std::function<void(Index, std::span<const NearNeighbour>)>& visit) {
  const Index length = references.length;
  const Index padded = round_up(references.rows(), kLanes);
  count = std::min({count, references.rows(), kMaxNearNeighbours});
  std::vector<float> blocks(padded * (length + 1));
  for (Index row = 0; row < padded; ++row) {
    float* lane = &blocks[row / kLanes * kLanes * (length + 1) + row % kLanes];
    lane[0] = row < references.rows() ? squared_length(references.row(row)) / 2 : INFINITY;
    for (Index i = 0; i < length && row < references.rows(); ++i) {
      lane[(i + 1) * kLanes] = references.row(row)[i];
    }
  }
#pragma omp parallel
  {
    std::vector<float> batch(kQueries * length);
    std::vector<float> ranks(kQueries * padded);
    std::array<float, kQueries * kLanes> least{};
    std::vector<NearNeighbour> found;
#pragma omp for
    for (Index first = 0; first < queries.rows(); first += kQueries) {
      const Index size = std::min(kQueries, queries.rows() - first);
      std::copy_n(queries.row(first).begin(), size * length, batch.begin());
      rank_references(blocks.data(), padded, length, batch.data(), ranks.data(), least.data());
      for (Index q = 0; q < size; ++q) {
        select_lowest(std::span(ranks).subspan(q * padded, padded), &least.at(q * kLanes), count,
                      found);
        const float own = squared_length(queries.row(first + q));
        for (NearNeighbour& other : found) {
          other.squared_distance = std::max(2 * other.squared_distance + own, 0.F);
        }
        visit(first + q, found);
      }
    }
  }
}

}  // namespace vqmorph
