#pragma once

#include <algorithm>
#include <cmath>

#include "prep/sky.hpp"

namespace vqmorph {

/// The largest circle about an image's centre: all that a rotated copy shares with the original.
struct InscribedCircle {
  explicit InscribedCircle(const Image& image)
      : x(static_cast<double>(image.width - 1) / 2),
        y(static_cast<double>(image.height - 1) / 2),
        radius(std::min(x, y)) {}

  /// From the centre.
  [[nodiscard]] double distance(Index row, Index column) const {
    const double dx = static_cast<double>(column) - x;
    const double dy = static_cast<double>(row) - y;
    return std::sqrt(dx * dx + dy * dy);
  }

  double x;
  double y;
  double radius;
};

/// The image less its sky, with no missing pixels, and zero outside its field.
struct BackgroundSubtracted {
  Image light;
  Image smooth;  ///< The light, blurred by one pixel.
  /// The level that was subtracted, and the deviation of white noise that would vary `smooth` as
  /// much.
  Sky sky;
};

BackgroundSubtracted subtract_background(const Image& image, bool sky_removed);

}  // namespace vqmorph
