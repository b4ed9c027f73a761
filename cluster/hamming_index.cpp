#include "cluster/hamming_index.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/hamming.hpp"
#include "kernels/packed_codes.hpp"

namespace vqmorph {
namespace {

using Matches = std::vector<HammingIndex::Match>;

/// Its planes stay in the first-level cache while all the queries pass.
constexpr Index kStrip = 512;
/// The kernel compares a galaxy with others of the same planes, so the queries go after a strip.
constexpr Index kQueries = PackedCodes::kBlock;
constexpr Index kStride = kStrip + kQueries;

VQ_VECTORISED std::uint8_t least_of(const std::uint8_t* distances) {
  std::uint8_t least = 255;
  for (Index i = 0; i < kStrip; ++i) {
    least = distances[i] < least ? distances[i] : least;
  }
  return least;
}

/// One thread's best for one query, from rows that come in order.
struct Shortlist {
  Matches matches;
  int bound = 255;  ///< No row that is further can be among them.
  Index room = 0;

  void offer(std::span<const std::uint8_t> distances, Index first, Index count, bool with_ties) {
    for (Index row = first; const std::uint8_t distance : distances) {
      if (distance <= bound) {
        matches.push_back({distance, row});
      }
      ++row;
    }
    if (std::ssize(matches) > std::max(room, count)) {
      keep_nearest(matches, count, with_ties);
      bound = matches.back().mismatches - (with_ties ? 0 : 1);
      room = 2 * std::ssize(matches);
    }
  }
};

}  // namespace

void keep_nearest(Matches& matches, Index count, bool with_ties) {
  std::ranges::sort(matches);
  if (count < std::ssize(matches)) {
    matches.erase(with_ties ? std::ranges::upper_bound(matches, matches[count - 1].mismatches, {},
                                                       &HammingIndex::Match::mismatches)
                            : matches.begin() + count,
                  matches.end());
  }
}

HammingIndex::HammingIndex(const CodeMatrix& codes, Code largest)
    : words_(codes, largest),
      positions_(codes.positions),
      rows_(codes.rows()),
      strips_(round_up(rows_, kStrip) * words_.width()) {
  const std::vector<std::uint64_t> packed = words_.pack(codes);
  const Index width = words_.width();
  for (Index row = 0; row < rows_; ++row) {
    for (Index plane = 0; plane < width; ++plane) {
      strips_[(row / kStrip * width + plane) * kStrip + row % kStrip] = packed[row * width + plane];
    }
  }
}

bool HammingIndex::takes(const CodeMatrix& queries) const {
  return queries.positions == positions_ && CodeWords(queries).bits() <= words_.bits();
}

std::vector<Matches> HammingIndex::nearest(const CodeMatrix& queries, Index count,
                                           bool with_ties) const {
  if (count < 1 || !takes(queries)) {
    fail("a search needs a count of 1 or more, and queries of {} codes under {}", positions_,
         Index{1} << words_.bits());
  }
  const cpu::HammingRow kernel = cpu::hamming_kernels().front().row;
  const std::vector<std::uint64_t> packed = words_.pack(queries);
  const Index width = words_.width();
  std::vector<Matches> found(queries.rows());
  for (Index top = 0; top < queries.rows(); top += kQueries) {
#pragma omp parallel
    {
      std::vector<Shortlist> own(std::min(kQueries, queries.rows() - top));
      auto* planes = reinterpret_cast<std::uint64_t*>(cpu::thread_scratch(2 * width * kStride));
      for (Index i = 0; i < std::ssize(own) * width; ++i) {
        planes[i % width * kStride + kStrip + i / width] = packed[top * width + i];
      }
      const BitPlanes layout{{planes, width * kStride}, kStride, words_.words(), words_.bits()};
      alignas(64) std::array<std::uint8_t, kStrip> distances{};
#pragma omp for schedule(static) nowait
      for (Index first = 0; first < rows_; first += kStrip) {
        for (Index plane = 0; plane < width; ++plane) {
          std::copy_n(&strips_[first * width + plane * kStrip], kStrip, planes + plane * kStride);
        }
        for (Index query = kStrip; Shortlist& candidates : own) {
          kernel(layout, query++, 0, kStrip, distances.data());
          if (least_of(distances.data()) <= candidates.bound) {
            candidates.offer(std::span(distances).first(std::min(kStrip, rows_ - first)), first,
                             count, with_ties);
          }
        }
      }
#pragma omp critical
      for (Index query = top; const Shortlist& candidates : own) {
        std::ranges::copy(candidates.matches, std::back_inserter(found[query++]));
      }
    }
  }
  std::ranges::for_each(found, [&](Matches& matches) { keep_nearest(matches, count, with_ties); });
  return found;
}

}  // namespace vqmorph
