#include "prep/filters.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/galaxy/plane.hpp"

namespace vqmorph {
namespace {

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
  const auto width = static_cast<int>(image.width);
  return galaxy::mean_of_neighbours<const float>(
      {image.pixels.data(), static_cast<int>(image.height), width, width}, static_cast<int>(y),
      static_cast<int>(x), otherwise);
}

}  // namespace vqmorph
