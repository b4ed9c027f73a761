#include "prep/filters.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace vqmorph {
namespace {

std::array<float, 4> spline_weights(float t) {
  return {t * ((2 - t) * t - 1) / 2, (t * t * (3 * t - 5) + 2) / 2, t * ((4 - 3 * t) * t + 1) / 2,
          t * t * (t - 1) / 2};
}

/// Resizes the rows, and transposes.
Image resize_rows(const Image& image, Index width) {
  Image result(width, image.height);
  const double step = static_cast<double>(image.width) / static_cast<double>(width);
  // A window one pixel wide gives the weights of linear interpolation.
  const double half = std::max(step, 1.0) / 2;
  for (Index x = 0; x < width; ++x) {
    const double low = std::max((static_cast<double>(x) + 0.5) * step - half, 0.0);
    const double high =
        std::min((static_cast<double>(x) + 0.5) * step + half, static_cast<double>(image.width));
    for (Index y = 0; y < image.height; ++y) {
      double sum = 0;
      double weights = 0;
      for (auto from = static_cast<Index>(low); static_cast<double>(from) < high; ++from) {
        if (const float pixel = image.at(y, from); std::isfinite(pixel)) {
          const auto edge = static_cast<double>(from);
          const double weight = std::min(edge + 1, high) - std::max(edge, low);
          sum += weight * pixel;
          weights += weight;
        }
      }
      result.at(x, y) = weights > 1e-9 ? static_cast<float>(sum / weights) : NAN;
    }
  }
  return result;
}

}  // namespace

Image resized(const Image& image, Index height, Index width) {
  return resize_rows(resize_rows(image, width), height);
}

double pixel_or_neighbours(const Image& image, Index y, Index x, double otherwise) {
  if (!image.contains(y, x)) {
    return otherwise;
  }
  if (std::isfinite(image.at(y, x))) {
    return image.at(y, x);
  }
  double sum = 0;
  int count = 0;
  for (Index row = y - 1; row <= y + 1; ++row) {
    for (Index column = x - 1; column <= x + 1; ++column) {
      if (image.contains(row, column) && std::isfinite(image.at(row, column))) {
        sum += image.at(row, column);
        ++count;
      }
    }
  }
  return count > 0 ? sum / count : otherwise;
}

Image filtered(const Image& image, std::span<const float> taps) {
  const Index reach = std::ssize(taps) / 2;
  const auto add_shifted = [&](const Image& from, Index down, Index across) {
    Image to(from.height, from.width);
    for (Index tap = -reach; tap <= reach; ++tap) {
      const Index dy = tap * down;
      const Index dx = tap * across;
      const float weight = taps[tap + reach];
      for (Index y = std::max<Index>(0, -dy); y < std::min(to.height, to.height - dy); ++y) {
        for (Index x = std::max<Index>(0, -dx); x < std::min(to.width, to.width - dx); ++x) {
          to.at(y, x) += weight * from.at(y + dy, x + dx);
        }
      }
    }
    return to;
  };
  return add_shifted(add_shifted(image, 1, 0), 0, 1);
}

Image smoothed(const Image& image) {
  return filtered(image, std::array{0.0625F, 0.25F, 0.375F, 0.25F, 0.0625F});
}

float interpolate(const Image& image, double y, double x) {
  // Truncation is the floor for all that lies near enough to the image to matter.
  constexpr Index kShift = 4;
  const Index top = static_cast<Index>(y + kShift) - kShift - 1;
  const Index left = static_cast<Index>(x + kShift) - kShift - 1;
  const auto down = spline_weights(static_cast<float>(y - static_cast<double>(top + 1)));
  const auto across = spline_weights(static_cast<float>(x - static_cast<double>(left + 1)));
  float sum = 0;
  for (Index i = std::max<Index>(0, -top); i < std::min<Index>(4, image.height - top); ++i) {
    for (Index j = std::max<Index>(0, -left); j < std::min<Index>(4, image.width - left); ++j) {
      sum += down[i] * across[j] * image.at(top + i, left + j);
    }
  }
  return sum;
}

}  // namespace vqmorph
