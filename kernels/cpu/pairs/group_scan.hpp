// The exact sums between row clusters and a group of columns. A lane holds one column cluster and
// takes its members in turn, so its sum needs no addition across lanes. The lanes are two vectors
// of 64-bit words, whose sums are interleaved into one vector of floats for the test of the reach.
#pragma once

#include <algorithm>
#include <bit>
#include <cstring>
#include <type_traits>

#include "kernels/cpu/pairs/lane_reaches.hpp"

namespace vqmorph::cpu {

template <class Isa>
class GroupScan {
 public:
  /// `hits` has room for one for each row, and is cut to their number.
  static void run(const ClosePairs& op, std::span<const PairRow> rows, const PairGroup& group,
                  std::span<PairHit>& hits) {
    const GroupScan scan(op, group);
    // The usual codes get constant loops, which keeps single galaxies in registers.
    const auto usual = [&](auto ward) {
      return group.depth == 1
                 ? scan.find(rows, hits.data(), Constant<1>(), Constant<4>(), ward, Constant<1>())
                 : scan.find(rows, hits.data(), Constant<1>(), Constant<4>(), ward, group.depth);
    };
    if (op.words == 1 && op.bits == 4) {
      hits = hits.first(op.ward ? usual(std::true_type()) : usual(std::false_type()));
    } else {
      hits = hits.first(scan.find(rows, hits.data(), op.words, op.bits, op.ward, group.depth));
    }
  }

 private:
  template <Index kValue>
  using Constant = std::integral_constant<Index, kValue>;
  using Words = Isa::Words;
  static constexpr int kWidth = sizeof(Words) / 8;

  GroupScan(const ClosePairs& op, const PairGroup& group) : group_(&group) {
    std::memcpy(&depths_, group.depths.data(), sizeof(depths_));
    for (int lane = 0; lane < 2 * kWidth && group.depths[lane] > 0; ++lane) {
      const int place = lane % kWidth * 2 + lane / kWidth;
      reaches_.set(place, op, group.clusters[lane]);
      filled_ |= 1U << static_cast<unsigned>(place);
      first_ = std::min(first_, group.clusters[lane]);
    }
  }

  Index find(std::span<const PairRow> rows, PairHit* hits, auto words, auto bits, auto ward,
             auto depth) const {
    // The pairs in a lane whose squared distances are sure to fit 31 bits.
    constexpr Index kMostPairs = 32768;
    const Index most = group_->dealt ? 0 : kMostPairs / depth;
    PairHit* next = hits;
    for (const PairRow& row : rows) {
      if (row.cluster <= first_) {
        continue;
      }
      Words sums[2]{};
      add_row(row, words, bits, ward, depth, sums);
      if (const unsigned places = row.size <= most ? near(row, sums, ward) : filled_; places != 0) {
        next->row = row.cluster;
        next->lanes = lanes_at(places);
        for (Index v = 0; v < 2; ++v) {
          const Words copy = sums[v];  // So that the sums can stay in registers.
          std::memcpy(&next->sums[v * kWidth], &copy, sizeof(copy));
        }
        ++next;
      }
    }
    return next - hits;
  }

  static void add_distances(const std::uint64_t* member, const std::uint64_t* plane, auto words,
                            auto bits, auto ward, Words (&sums)[2]) {
    Words counts[2]{};
    for (Index word = 0; word < words; ++word) {
      Words differs[2]{};
      for (Index bit = 0; bit < bits; ++bit, ++member) {
        for (Words& differ : differs) {
          Words others;
          std::memcpy(&others, plane, sizeof(others));
          plane += kWidth;
          Isa::add_difference(others, static_cast<long long>(*member), differ);
        }
      }
      Isa::add_popcount(differs[0], counts[0]);
      Isa::add_popcount(differs[1], counts[1]);
    }
    for (int v = 0; v < 2; ++v) {
      if (ward) {
        Isa::add_square(counts[v], sums[v]);
      } else {
        sums[v] += counts[v];
      }
    }
  }

  void add_row(const PairRow& row, auto words, auto bits, auto ward, auto depth,
               Words (&sums)[2]) const {
    const Index width = words * bits;
    for (Index slot = 0; slot < depth; ++slot) {
      Words part[2]{};
      const std::uint64_t* member = row.planes;
      do {
        add_distances(member, group_->planes + slot * width * 2 * kWidth, words, bits, ward, part);
        member += width;
      } while (member != row.planes + row.size * width);
      for (int v = 0; v < 2; ++v) {
        sums[v] += depth == 1 ? part[v] : part[v] & (slot - depths_[v]) >> 63;
      }
    }
  }

  /// A bit for each lane that may be within reach, in the order of the floats.
  [[nodiscard]] unsigned near(const PairRow& row, const Words (&sums)[2], bool ward) const {
    const auto both = reinterpret_cast<Isa::Integers>(sums[0] | sums[1] << 32);
    return reaches_.near(row, __builtin_convertvector(both, typename Isa::Floats), ward);
  }

  /// From the order of the floats to that of the words.
  static unsigned lanes_at(unsigned places) {
    unsigned lanes = 0;
    for (; places != 0; places &= places - 1) {
      const int place = std::countr_zero(places);
      lanes |= 1U << static_cast<unsigned>(place % 2 * kWidth + place / 2);
    }
    return lanes;
  }

  Words depths_[2]{};
  LaneReaches<Isa> reaches_;
  const PairGroup* group_;
  unsigned filled_ = 0;
  std::int32_t first_ = INT32_MAX;
};

}  // namespace vqmorph::cpu
