#include "prep/rotate.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/index.hpp"

namespace vqmorph {

void rotate_stamp(std::span<const float> stamp, double angle, std::span<float> rotated) {
  // A margin that reaches the rotated corners saves testing every sample against the edges.
  constexpr Index kMargin = kStampSize / 4;
  constexpr Index kSide = kStampSize + 2 * kMargin;
  std::array<float, kSide * kSide> padded{};
  for (Index y = 0; y < kStampSize; ++y) {
    std::ranges::copy(stamp.subspan(y * kStampSize, kStampSize),
                      &padded[(y + kMargin) * kSide + kMargin]);
  }
  constexpr float kCentre = (kStampSize - 1) / 2.F;
  const auto cosine = static_cast<float>(std::cos(angle));
  const auto sine = static_cast<float>(std::sin(angle));
  for (Index y = 0; y < kStampSize; ++y) {
    for (Index x = 0; x < kStampSize; ++x) {
      const float dx = static_cast<float>(x) - kCentre;
      const float dy = static_cast<float>(y) - kCentre;
      const float u = kCentre + kMargin + cosine * dx + sine * dy;
      const float v = kCentre + kMargin - sine * dx + cosine * dy;
      const auto column = static_cast<Index>(u);
      const auto row = static_cast<Index>(v);
      const float across = u - static_cast<float>(column);
      const float* near = &padded[row * kSide + column];
      const float upper = near[0] + across * (near[1] - near[0]);
      const float lower = near[kSide] + across * (near[kSide + 1] - near[kSide]);
      rotated[y * kStampSize + x] = upper + (v - static_cast<float>(row)) * (lower - upper);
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
