#include "kernels/packed_codes.hpp"

#include <vector>

namespace vqmorph {

PackedCodes::PackedCodes(Backend& backend, const CodeWords& words,
                         std::span<const std::uint64_t> rows)
    : arena_(backend) {
  const Index width = words.width();
  const Index count = std::ssize(rows) / width;
  const Index stride = round_up(count, kBlock);
  std::vector<std::uint64_t> planes(width * stride);
  for (Index row = 0; row < count; ++row) {
    for (Index plane = 0; plane < width; ++plane) {
      planes[plane * stride + row] = rows[row * width + plane];
    }
  }
  layout_ = {arena_.copy_of(planes), stride, words.words(), words.bits()};
}

Hamming PackedCodes::tile(Index first_row, Index rows, Index columns,
                          View<std::uint8_t> distances) const {
  columns = round_up(columns, kBlock);
  return {layout_, first_row, rows, columns, distances.slice(0, rows * columns)};
}

}  // namespace vqmorph
