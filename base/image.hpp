#pragma once

#include <vector>

#include "base/index.hpp"

namespace vqmorph {

/// Row by row. A pixel that is not finite is missing.
struct Image {
  Index height = 0;
  Index width = 0;
  std::vector<float> pixels;

  Image() = default;
  Image(Index rows, Index columns, float value = 0)
      : height(rows), width(columns), pixels(rows * columns, value) {}

  [[nodiscard]] float& at(Index y, Index x) { return pixels[y * width + x]; }
  [[nodiscard]] float at(Index y, Index x) const { return pixels[y * width + x]; }
  [[nodiscard]] bool contains(Index y, Index x) const {
    return y >= 0 && y < height && x >= 0 && x < width;
  }
};

}  // namespace vqmorph
