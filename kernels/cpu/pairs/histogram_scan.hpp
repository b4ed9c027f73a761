// Rules out pairs of clusters by their mean distance, at a cost that does not grow with the
// column's size. Each byte of a vector is another column cluster. A table holds, for each position
// and code, how many of its members differ from that code there. A galaxy's 64 codes pick 64 of
// these vectors, whose sum is that of its distances to all the members.
#pragma once

#include <algorithm>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/pairs/lane_reaches.hpp"

namespace vqmorph::cpu {

template <class Isa>
class HistogramScan {
 public:
  /// Gives each row a bit for each column that may be within reach. The columns are in order of
  /// size, and under kDealtSize.
  static void run(const ClosePairs& op, std::span<const PairRow> rows, ClusterList columns,
                  std::uint64_t* near) {
    const HistogramScan scan(op, columns);
    const Index most = 255 / cluster_size(op, columns.back());
    for (const PairRow& row : rows) {
      if (most >= 16) {
        *near++ = scan.near<16>(row, op.ward);
      } else {
        *near++ =
            most >= 4 ? scan.near<4>(row, op.ward) : scan.near<255 / kDealtSize>(row, op.ward);
      }
    }
  }

 private:
  using Integers = Isa::Unsigned;
  static constexpr int kLanes = LaneReaches<Isa>::kLanes;

  HistogramScan(const ClosePairs& op, ClusterList columns)
      : table_(reinterpret_cast<Integers*>(thread_scratch(Index{TableKeys::kEntries} * kLanes))) {
    // Column i is in byte i / kLanes of lane i % kLanes.
    Integers sizes{};
    for (int i = 0; i < std::ssize(columns); ++i) {
      sizes[i % kLanes] |= cluster_size(op, columns[i]) << i / kLanes * 8;
      reaches_[i / kLanes].set(i % kLanes, op, columns[i]);
    }
    std::fill_n(table_, TableKeys::kEntries, sizes);
    for (int i = 0; i < std::ssize(columns); ++i) {
      for (Index member = 0; member < cluster_size(op, columns[i]); ++member) {
        const TableKeys keys(op, op.starts.data[columns[i]] + member);
        for (int position = 0; position < TableKeys::kPositions; ++position) {
          --reinterpret_cast<std::uint8_t*>(
              &keys.entry(table_, position))[i % kLanes * 4 + i / kLanes];
        }
      }
    }
  }

  /// The sum of kRun entries must fit a byte.
  template <int kRun>
  [[nodiscard]] std::uint64_t near(const PairRow& row, bool ward) const {
    Integers sums[4]{};  // If a huge row's wrap around, they only rule out less.
    for (const TableKeys& keys : std::span(row.keys, row.size)) {
      Integers halves[2]{};
#pragma GCC unroll 32
      for (int first = 0; first < TableKeys::kPositions; first += kRun) {
        Integers bytes{};
#pragma GCC unroll 16
        for (int position = first; position < first + kRun; ++position) {
          bytes += keys.entry(table_, position);
        }
        halves[0] += bytes & 0x00ff00ffU;
        halves[1] += bytes >> 8 & 0x00ff00ffU;
      }
      for (int half = 0; half < 2; ++half) {
        sums[half] += halves[half] & 0xffffU;
        sums[half + 2] += halves[half] >> 16;
      }
    }
    std::uint64_t columns = 0;
    for (int byte = 0; byte < 4; ++byte) {
      const auto floats = __builtin_convertvector(reinterpret_cast<Isa::Integers>(sums[byte]),
                                                  typename Isa::Floats);
      columns |= std::uint64_t{reaches_[byte].near_by_mean(row, floats, ward)} << byte * kLanes;
    }
    return columns;
  }

  LaneReaches<Isa> reaches_[4];
  Integers* table_;
};

}  // namespace vqmorph::cpu
