#pragma once

#include <span>

#include "base/index.hpp"

namespace vqmorph {

/// Of the square images that a network sees. They are stored row by row, with a pixel's bands
/// together.
struct StampShape {
  Index side = 64;
  Index bands = 1;

  [[nodiscard]] constexpr Index count() const { return side * side * bands; }
};

/// Room for one stamp.
struct StampSpan {
  std::span<float> values;
  StampShape shape{};
};

}  // namespace vqmorph
