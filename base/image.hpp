#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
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

/// The central square of a large image that is looked at, unless the user chooses a box: the stamp
/// and sky around it. For a galaxy that fills it, the default recipe looks wider.
inline constexpr Index kUsualView = 256;
inline constexpr Index kWidestView = 1024;

/// What lies outside the image is missing.
inline Image crop(Image image, Index top, Index left, Index height, Index width) {
  if (top == 0 && left == 0 && height == image.height && width == image.width) {
    return image;
  }
  Image part(height, width, NAN);
  const Index first = std::max<Index>(left, 0);
  const Index count = std::min(left + width, image.width) - first;
  for (Index y = std::max<Index>(top, 0); count > 0 && y < std::min(top + height, image.height);
       ++y) {
    std::copy_n(&image.at(y, first), count, &part.at(y - top, first - left));
  }
  return part;
}

inline Image crop_centre(Image image, Index height, Index width) {
  const Index top = (image.height - height) / 2;
  const Index left = (image.width - width) / 2;
  return crop(std::move(image), top, left, height, width);
}

/// The centre, cut down where it is longer than `side`.
inline Image at_most(Image image, Index side) {
  const Index height = std::min(image.height, side);
  const Index width = std::min(image.width, side);
  return crop_centre(std::move(image), height, width);
}

}  // namespace vqmorph
