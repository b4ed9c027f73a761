// Ellipses on an image, and the light inside them.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "base/image.hpp"

namespace vqmorph {

/// A family of ellipses, told apart by their semi-major axis.
class Ellipse {
 public:
  Ellipse(double centre_x, double centre_y, double ratio = 1, double major_angle = 0)
      : x(centre_x),
        y(centre_y),
        axis_ratio(ratio),
        angle(major_angle),
        cosine_(std::cos(major_angle)),
        sine_(std::sin(major_angle)) {}

  /// That of the one through this point.
  [[nodiscard]] double radius_at(double row, double column) const {
    const double along = cosine_ * (column - x) + sine_ * (row - y);
    const double across = (cosine_ * (row - y) - sine_ * (column - x)) / axis_ratio;
    return std::sqrt(along * along + across * across);
  }

  /// Calls visit(row, column, radius) for the image's pixels inside one of them.
  void for_pixels(const Image& image, double radius, auto visit) const {
    const auto first = [&](double at) { return std::max<Index>(std::llround(at - radius), 0); };
    const Index bottom = std::min<Index>(std::llround(y + radius), image.height - 1);
    const Index right = std::min<Index>(std::llround(x + radius), image.width - 1);
    for (Index row = first(y); row <= bottom; ++row) {
      for (Index column = first(x); column <= right; ++column) {
        if (const double r = radius_at(static_cast<double>(row), static_cast<double>(column));
            r < radius) {
          visit(row, column, r);
        }
      }
    }
  }

  double x;
  double y;
  double axis_ratio;
  double angle;

 private:
  double cosine_;
  double sine_;
};

/// The curve of growth, out to the image's farthest corner.
class CurveOfGrowth {
 public:
  CurveOfGrowth(const Image& light, const Ellipse& ellipse);

  [[nodiscard]] double reach() const;
  [[nodiscard]] double flux(double radius) const { return at(flux_, radius); }
  /// The mean pixel in a thin ring.
  [[nodiscard]] double brightness(double radius) const;
  /// Where that first falls to a fifth of the mean inside; the reach if it never does.
  [[nodiscard]] double petrosian_radius() const;
  /// The least that holds this much light.
  [[nodiscard]] double radius_of(double light) const;

 private:
  static double at(const std::vector<double>& curve, double radius);

  std::vector<double> flux_;
  std::vector<double> area_;
};

/// The mean over a square of this side about each pixel, or over the part of it in the image.
Image boxcar(const Image& image, double side);

/// By nearly a Gaussian, in a time that does not depend on its sigma.
inline Image blurred(const Image& image, double sigma) {
  return boxcar(boxcar(boxcar(image, 2 * sigma), 2 * sigma), 2 * sigma);
}

/// The pixels above `level` that are joined to this one, which is always among them.
std::vector<Index> connected_component(const Image& image, Index start, double level);

}  // namespace vqmorph
