#include "prep/filters.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/galaxy/plane.hpp"

namespace vqmorph {
namespace {

/// Resizes the rows, and transposes. The new pixels begin at `start`, in the old ones.
Image resize_rows(const Image& image, Index width, double step, double start) {
  Image result(width, image.height);
  // A window one pixel wide gives the weights of linear interpolation.
  const double half = std::max(step, 1.0) / 2;
  for (Index x = 0; x < width; ++x) {
    const double middle = (static_cast<double>(x) + 0.5) * step + start;
    const double low = std::max(middle - half, 0.0);
    const double high = std::min(middle + half, static_cast<double>(image.width));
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
  const auto along_rows = [](const Image& from, Index length) {
    return resize_rows(from, length, static_cast<double>(from.width) / static_cast<double>(length),
                       0);
  };
  return along_rows(along_rows(image, width), height);
}

Image rescaled(const Image& image, double step, Index side) {
  const auto along_rows = [&](const Image& from) {
    return resize_rows(from, side, step,
                       (static_cast<double>(from.width) - step * static_cast<double>(side)) / 2);
  };
  return along_rows(along_rows(image));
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
