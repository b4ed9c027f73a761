#include "prep/prepare.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "prep/filters.hpp"
#include "prep/rotate.hpp"
#include "prep/sky.hpp"
#include "prep/standardise.hpp"

namespace vqmorph {
namespace {

constexpr Index kSmallestSide = 8;

/// The paper's stamp: the image's centre less its sky, zero below the clip, divided by its peak.
/// A small image is padded with sky.
void clip_and_scale(Image image, bool sky_removed, const Preprocessing& settings,
                    std::span<float> stamp) {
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

}  // namespace

Outline prepare_stamp(Image image, std::string_view done, const Preprocessing& settings,
                      std::span<float> stamp) {
  if (std::min(image.height, image.width) < kSmallestSide) {
    fail("it is {}x{} pixels, under the least, {}x{}", image.height, image.width, kSmallestSide,
         kSmallestSide);
  }
  const bool sky_removed = !done.empty();
  if (settings.recipe == kPaperRecipe) {
    clip_and_scale(std::move(image), sky_removed, settings, stamp);
    return {};
  }
  if (done != kContrastRecipe) {
    return standardise(std::move(image), sky_removed, settings, stamp);
  }
  if (image.height != kStampSize || image.width != kStampSize ||
      !std::ranges::all_of(image.pixels, [](float pixel) { return std::isfinite(pixel); })) {
    fail("its file is marked as prepared, but it is not {}x{} finite numbers", kStampSize,
         kStampSize);
  }
  std::ranges::copy(image.pixels, stamp.begin());
  return {};
}

void prepare_turned(Image image, std::string_view done, const Preprocessing& settings, double angle,
                    std::span<const float> stamp, std::span<float> turned) {
  if (settings.recipe != kPaperRecipe && done != kContrastRecipe) {
    mask_zero_padding(image);
    try {
      standardise(rotate_image(image, angle), !done.empty(), settings, turned);
      return;
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
      // A galaxy that barely stands out from the sky may not in its copy, which must not lose it.
    }
  }
  rotate_stamp(stamp, angle, turned);
}

}  // namespace vqmorph
