#include "prep/prepare.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "prep/sky.hpp"

namespace vqmorph {
namespace {

constexpr Index kSmallestSide = 8;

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

}  // namespace

void prepare_stamp(Image image, bool sky_removed, const Preprocessing& settings,
                   std::span<float> stamp) {
  if (std::min(image.height, image.width) < kSmallestSide) {
    fail("it is {}x{} pixels, under the least, {}x{}", image.height, image.width, kSmallestSide,
         kSmallestSide);
  }
  Sky sky;
  if (!sky_removed) {
    mask_zero_padding(image);
    sky = measure_sky(image);
  }
  const Index top = (image.height - kStampSize) / 2;
  const Index left = (image.width - kStampSize) / 2;
  for (Index y = 0; y < kStampSize; ++y) {
    for (Index x = 0; x < kStampSize; ++x) {
      const double light = pixel_or_neighbours(image, top + y, left + x, sky.level) - sky.level;
      stamp[y * kStampSize + x] =
          light < settings.clip_sigma * sky.sigma ? 0 : static_cast<float>(light);
    }
  }
  const auto [least, peak] = std::ranges::minmax(stamp);
  if (least == peak || std::isinf(peak)) {
    fail("its central {}x{} pixels are blank: none stands out from the sky", kStampSize,
         kStampSize);
  }
  for (float& pixel : stamp) {
    pixel /= peak;
  }
}

}  // namespace vqmorph
