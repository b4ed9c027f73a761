#pragma once

#include <cstdint>

#include "kernels/arena.hpp"
#include "kernels/code_words.hpp"

namespace vqmorph {

/// Owns the BitPlanes of some codes on a back end.
class PackedCodes {
 public:
  /// Rows are padded with zeros to a multiple of this, so that kernels need no remainder loop.
  static constexpr Index kBlock = 64;

  /// `rows` holds codes as `words` lays them out, and gives their order.
  PackedCodes(Backend& backend, const CodeWords& words, std::span<const std::uint64_t> rows);
  PackedCodes(Backend& backend, const CodeMatrix& codes)
      : PackedCodes(backend, codes, CodeWords(codes)) {}

  [[nodiscard]] const BitPlanes& planes() const { return layout_; }
  [[nodiscard]] Index stride() const { return layout_.stride; }

  /// The distances from `rows` galaxies to the first `columns`, rounded up to whole blocks.
  [[nodiscard]] Hamming tile(Index first_row, Index rows, Index columns,
                             View<std::uint8_t> distances) const;

 private:
  PackedCodes(Backend& backend, const CodeMatrix& codes, const CodeWords& words)
      : PackedCodes(backend, words, words.pack(codes)) {}

  Arena arena_;
  BitPlanes layout_;
};

}  // namespace vqmorph
