#include "prep/rotate.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/index.hpp"

namespace vqmorph {

void rotate_stamp(std::span<const float> stamp, double angle, StampSpan rotated) {
  const auto [side, bands] = rotated.shape;
  // A margin that reaches the rotated corners saves testing every sample against the edges.
  const Index margin = side / 4;
  const Index pitch = (side + 2 * margin) * bands;
  std::vector<float> padded((side + 2 * margin) * pitch);
  for (Index y = 0; y < side; ++y) {
    std::ranges::copy(stamp.subspan(y * side * bands, side * bands),
                      &padded[(y + margin) * pitch + margin * bands]);
  }
  const float centre = static_cast<float>(side - 1) / 2;
  const float origin = centre + static_cast<float>(margin);
  const auto cosine = static_cast<float>(std::cos(angle));
  const auto sine = static_cast<float>(std::sin(angle));
  for (Index y = 0; y < side; ++y) {
    for (Index x = 0; x < side; ++x) {
      const float dx = static_cast<float>(x) - centre;
      const float dy = static_cast<float>(y) - centre;
      const float u = origin + cosine * dx + sine * dy;
      const float v = origin - sine * dx + cosine * dy;
      const auto column = static_cast<Index>(u);
      const auto row = static_cast<Index>(v);
      const float across = u - static_cast<float>(column);
      for (Index band = 0; band < bands; ++band) {
        const float* near = &padded[row * pitch + column * bands + band];
        const float upper = near[0] + across * (near[bands] - near[0]);
        const float lower = near[pitch] + across * (near[pitch + bands] - near[pitch]);
        rotated.values[(y * side + x) * bands + band] =
            upper + (v - static_cast<float>(row)) * (lower - upper);
      }
    }
  }
}

Image rotate_image(const Image& image, double angle) {
  Image rotated(image.height, image.width, NAN);
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  const double centre_x = static_cast<double>(image.width - 1) / 2;
  const double centre_y = static_cast<double>(image.height - 1) / 2;
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      const double dx = static_cast<double>(x) - centre_x;
      const double dy = static_cast<double>(y) - centre_y;
      const double u = centre_x + cosine * dx + sine * dy;
      const double v = centre_y - sine * dx + cosine * dy;
      const auto column = static_cast<Index>(u);
      const auto row = static_cast<Index>(v);
      if (u >= 0 && v >= 0 && image.contains(row + 1, column + 1)) {
        const auto line = [&](Index at) {
          const double left = image.at(at, column);
          return left + (u - static_cast<double>(column)) * (image.at(at, column + 1) - left);
        };
        rotated.at(y, x) = static_cast<float>(line(row) + (v - static_cast<double>(row)) *
                                                              (line(row + 1) - line(row)));
      }
    }
  }
  return rotated;
}

}  // namespace vqmorph
