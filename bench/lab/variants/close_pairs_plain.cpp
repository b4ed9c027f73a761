// ClosePairs as its statement reads, on one thread: a place to start from.
#include <bit>

#include "bench/lab/lab.hpp"
#include "kernels/shared_math.hpp"

namespace vqmorph::lab {
namespace {

Index mismatches(const BitPlanes& codes, Index a, Index b) {
  Index count = 0;
  for (Index word = 0; word < codes.words; ++word) {
    std::uint64_t differs = 0;
    for (Index bit = 0; bit < codes.bits; ++bit) {
      const std::uint64_t* plane = codes.planes.data + (word * codes.bits + bit) * codes.stride;
      differs |= plane[a] ^ plane[b];
    }
    count += std::popcount(differs);
  }
  return count;
}

std::int64_t sum_between(const ClosePairs& op, Index row, Index column) {
  std::int64_t sum = 0;
  for (Index a = op.starts.data[row]; a < op.starts.data[row + 1]; ++a) {
    for (Index b = op.starts.data[column]; b < op.starts.data[column + 1]; ++b) {
      const Index count = mismatches(op, a, b);
      sum += op.ward ? count * count : count;
    }
  }
  return sum;
}

Operation plan_plain(Arena& /*scratch*/, const ClosePairs& op) {
  return [op] {
    std::uint32_t& count = *op.count.data = 0;
    for (auto row = static_cast<std::int32_t>(op.rows.first); row < op.rows.last; ++row) {
      for (auto column = static_cast<std::int32_t>(op.columns.first);
           column < op.columns.last && column < row; ++column) {
        const std::int64_t sum = sum_between(op, row, column);
        if (pair_within_reach(op, row, column, sum) && count++ < op.pairs.size) {
          op.pairs.data[count - 1] = {row, column, sum};
        }
      }
    }
  };
}

const bool kEntered = enter<ClosePairs>({"cpu", "plain", plan_plain});

}  // namespace
}  // namespace vqmorph::lab
