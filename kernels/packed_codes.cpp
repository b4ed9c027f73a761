#include "kernels/packed_codes.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "base/error.hpp"

namespace vqmorph {

PackedCodes::PackedCodes(Backend& backend, const CodeMatrix& codes) : arena_(backend) {
  if (codes.positions > kMaxPositions) {
    fail("codes of {} positions are over the limit of {}", codes.positions, kMaxPositions);
  }
  unsigned any_bit = 1;
  for (const Code code : codes.values) {
    any_bit |= code;
  }
  const Index stride = round_up(codes.rows(), kBlock);
  const Index words = ceil_div(codes.positions, 64);
  const Index bits = std::bit_width(any_bit);
  std::vector<std::uint64_t> planes(words * bits * stride);
#pragma omp parallel for
  for (Index row = 0; row < codes.rows(); ++row) {
    for (Index plane = 0; plane < words * bits; ++plane) {
      const Index first = plane / bits * 64;
      const Index bit = plane % bits;
      const auto part = codes.row(row).subspan(first, std::min<Index>(64, codes.positions - first));
      std::uint64_t word = 0;
      for (Index p = 0; p < std::ssize(part); ++p) {
        word |= (std::uint64_t{part[p]} >> bit & 1U) << p;
      }
      planes[plane * stride + row] = word;
    }
  }
  layout_.planes = arena_.copy_of(planes);
  layout_.stride = stride;
  layout_.words = words;
  layout_.bits = bits;
}

Hamming PackedCodes::tile(Index first_row, Index rows, Index columns,
                          View<std::uint8_t> distances) const {
  Hamming result = layout_;
  result.first_row = first_row;
  result.rows = rows;
  result.columns = round_up(columns, kBlock);
  result.distances = distances.slice(0, rows * result.columns);
  return result;
}

}  // namespace vqmorph
