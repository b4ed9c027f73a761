// Close pairs of single galaxies, by bit slicing: each bit of a vector is another column galaxy.
// A table holds, for each position and code, the columns that differ from that code there. A row's
// 64 codes pick 64 of these vectors, and a tree of carry-save adders counts them.
#pragma once

#include <bit>

#include "kernels/cpu/floats.hpp"
#include "kernels/cpu/pairs/layout.hpp"

namespace vqmorph::cpu {

template <class Isa>
class SlicedScan {
 public:
  /// Adds the pairs that are within the row's reach or the column's, with no sums.
  static void run(const ClosePairs& op, std::span<const PairRow> rows, ClusterList columns,
                  std::vector<ClosePair>& pairs) {
    SlicedScan(op, columns).find(rows, pairs);
  }

 private:
  using Words = Isa::Words;
  static constexpr int kCountBits = 7;

  SlicedScan(const ClosePairs& op, ClusterList columns)
      : columns_(columns),
        table_(reinterpret_cast<Words*>(thread_scratch(sizeof(Words) * TableKeys::kEntries / 4))) {
    Words planes[TableKeys::kBits][TableKeys::kPositions]{};
    for (Index i = 0; i < std::ssize(columns); ++i) {
      for (Index bit = 0; bit < op.bits; ++bit) {
        planes[bit][i % 64][i / 64] =
            static_cast<long long>(op.planes.data[bit * op.stride + op.starts.data[columns[i]]]);
      }
      const std::uint64_t own = std::uint64_t{1} << i % 64;
      filled_[i / 64] |= own;
      const std::uint64_t most = most_mismatches(op, columns[i]);
      for (int bit = 0; bit < kCountBits; ++bit) {
        most_[bit][i / 64] |= own * (most >> bit & 1U);
      }
    }
    for (auto& plane : planes) {
      transpose_bits(plane);
    }
    for (int entry = 0; entry < TableKeys::kEntries; ++entry) {
      Words differ{};
      for (int bit = 0; bit < TableKeys::kBits; ++bit) {
        Isa::add_difference(planes[bit][entry / TableKeys::kCodes], spread(entry, bit), differ);
      }
      table_[entry] = differ;
    }
  }

  void find(std::span<const PairRow> rows, std::vector<ClosePair>& pairs) const {
    // Rows with hits are put aside, so that no branch waits for the adders.
    constexpr std::size_t kBatch = 64;
    for (std::size_t first = 0; first < rows.size(); first += kBatch) {
      Words hits[kBatch];
      std::int32_t clusters[kBatch];
      Index count = 0;
      for (const PairRow& row : rows.subspan(first, std::min(kBatch, rows.size() - first))) {
        near(row, hits[count]);
        clusters[count] = row.cluster;
        count += Isa::nonzero(hits[count]) != 0 ? 1 : 0;
      }
      for (Index i = 0; i < count; ++i) {
        for (unsigned words = Isa::nonzero(hits[i]); words != 0; words &= words - 1) {
          const int word = std::countr_zero(words);
          for (std::uint64_t bits = hits[i][word]; bits != 0; bits &= bits - 1) {
            pairs.push_back({clusters[i], columns_[word * 64 + std::countr_zero(bits)]});
          }
        }
      }
    }
  }

  /// All ones if the value has this bit.
  static long long spread(unsigned value, int bit) {
    return -static_cast<long long>(value >> bit & 1U);
  }

  /// In each lane, 64 words of 64 bits.
  static void transpose_bits(Words (&words)[64]) {
    for (int step = 32; step > 0; step /= 2) {
      Words low;  // Of each 2 x step bits, the lower half.
      Isa::broadcast(static_cast<long long>(UINT64_MAX / ((std::uint64_t{1} << step) + 1)), low);
      for (int i = 0; i < 64; i = (i + step + 1) & ~step) {
        const Words swapped = (words[i] >> step ^ words[i + step]) & low;
        words[i] ^= swapped << step;
        words[i + step] ^= swapped;
      }
    }
  }

  /// Adds the mismatches at 2^kLevel positions to the count's lower bits, and gives what overflows.
  template <int kLevel>
  void add(const PairRow& row, int first, Words (&count)[kCountBits], Words& carry) const {
    if constexpr (kLevel == 0) {
      carry = row.keys->entry(table_, first);
    } else {
      Words other;
      add<kLevel - 1>(row, first, count, carry);
      add<kLevel - 1>(row, first + (1 << (kLevel - 1)), count, other);
      Isa::add_bits(count[kLevel - 1], carry, other);
    }
  }

  void near(const PairRow& row, Words& columns) const {
    Words count[kCountBits]{};
    add<kCountBits - 1>(row, 0, count, count[kCountBits - 1]);
    Words past_row{};
    Words past_column{};
#pragma GCC unroll 7
    for (int bit = 0; bit < kCountBits; ++bit) {
      Words most;
      Isa::broadcast(spread(row.most, bit), most);
      Isa::borrow(most, count[bit], past_row);
      Isa::borrow(most_[bit], count[bit], past_column);
    }
    columns = filled_ & ~(past_row & past_column);
  }

  Words most_[kCountBits]{};  ///< The bits of each column's most_mismatches.
  Words filled_{};
  ClusterList columns_;
  Words* table_;
};

}  // namespace vqmorph::cpu
