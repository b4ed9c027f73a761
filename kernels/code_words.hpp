#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/code_matrix.hpp"

namespace vqmorph {

/// Bit-packed codes on the host, a galaxy at a time: its words of BitPlanes, side by side.
class CodeWords {
 public:
  /// A distance is one byte.
  static constexpr Index kMaxPositions = 255;

  /// Wide enough for these codes, and for `also`. Throws if they have too many positions.
  explicit CodeWords(const CodeMatrix& codes, Code also = 1);

  [[nodiscard]] Index words() const { return words_; }
  [[nodiscard]] Index bits() const { return bits_; }
  /// Words a galaxy.
  [[nodiscard]] Index width() const { return words_ * bits_; }

  [[nodiscard]] std::vector<std::uint64_t> pack(const CodeMatrix& codes) const;

  /// Over all pairs of a galaxy in `a` and one in `b`, of the mismatches or of their squares.
  [[nodiscard]] std::int64_t sum(std::span<const std::uint64_t> a, std::span<const std::uint64_t> b,
                                 bool squared) const;

 private:
  Index words_;
  Index bits_ = 1;
};

}  // namespace vqmorph
