#pragma once

#include <cmath>

#include "base/image.hpp"

namespace vqmorph {

/// Adds light(u, v) to a square image, where u and v are along and across `angle`, from a point
/// that is `away` from the centre across it.
void paint(Image& image, double angle, double away, auto light) {
  const double middle = static_cast<double>(image.width - 1) / 2;
  const double cosine = std::cos(angle);
  const double sine = std::sin(angle);
  for (Index y = 0; y < image.height; ++y) {
    for (Index x = 0; x < image.width; ++x) {
      const double dx = static_cast<double>(x) - middle;
      const double dy = static_cast<double>(y) - middle;
      image.at(y, x) +=
          static_cast<float>(light(dx * cosine + dy * sine, dy * cosine - dx * sine - away));
    }
  }
}

inline double gaussian(double x) { return x * x < 60 ? std::exp(-x * x / 2) : 0; }

}  // namespace vqmorph
