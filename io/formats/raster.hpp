#pragma once

#include <cstdint>
#include <vector>

#include "base/index.hpp"
#include "io/files.hpp"

namespace vqmorph::io {

/// A picture's samples as they are stored, with no gamma applied.
struct Raster {
  /// A picture is unpacked whole, and a tiny file can claim any size.
  static constexpr Index kMaxSide = 16384;

  Index height = 0;
  Index width = 0;
  Index channels = 0;  ///< Grey or red, green and blue; then perhaps alpha.
  Index depth = 1;     ///< Bytes a sample, the high one first.
  std::vector<std::uint8_t> bytes{};

  void allocate(const Path& path) {
    if (height > kMaxSide || width > kMaxSide) {
      bad_file(path, "a picture of {}x{} pixels is over the limit, {} a side", width, height,
               kMaxSide);
    }
    bytes.resize(height * width * channels * depth);
  }

  [[nodiscard]] float sample(Index i) const {
    return static_cast<float>(depth == 1 ? bytes[i] : 256 * bytes[2 * i] + bytes[2 * i + 1]);
  }
};

}  // namespace vqmorph::io
