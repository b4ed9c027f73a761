#pragma once

#include <cstdint>

#include "base/code_matrix.hpp"
#include "kernels/arena.hpp"

namespace vqmorph {

/// Codes as bit planes on a back end. Bit p of planes[(word * bits + b) * stride + row] is bit b of
/// the row's code at position 64 * word + p. Two codes differ where any plane does, so a distance
/// is the popcount of the ORed XORs: for the paper's 64 codes of 16, four XORs and one popcount.
class PackedCodes {
 public:
  /// Rows are padded with zeros to a multiple of this, so that kernels need no remainder loop.
  static constexpr Index kBlock = 64;
  /// A distance is one byte.
  static constexpr Index kMaxPositions = 255;

  PackedCodes(Backend& backend, const CodeMatrix& codes);

  [[nodiscard]] Index stride() const { return layout_.stride; }

  /// The distances from `rows` galaxies to the first `columns`, rounded up to whole blocks.
  [[nodiscard]] Hamming tile(Index first_row, Index rows, Index columns,
                             View<std::uint8_t> distances) const;

 private:
  Arena arena_;
  Hamming layout_;
};

}  // namespace vqmorph
