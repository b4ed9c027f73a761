#include "prep/prepare.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "prep/background.hpp"
#include "prep/filters.hpp"
#include "prep/missing.hpp"
#include "prep/rotate.hpp"
#include "prep/sky.hpp"
#include "prep/standardise.hpp"

namespace vqmorph {
namespace {

constexpr Index kSmallestSide = 8;

Image at_most(Image image, Index side) {
  const Index height = std::min(image.height, side);
  const Index width = std::min(image.width, side);
  return crop_centre(std::move(image), height, width);
}

/// Marks zero padding as missing, and throws if the centre is. Once the sky is removed, zeros are
/// sky.
Image with_usable_centre(Image image, bool sky_removed) {
  if (!sky_removed) {
    mask_zero_padding(image);
  }
  require_centre(image);
  return image;
}

/// The paper's stamp: the image's centre less its sky, zero below the clip, divided by its peak.
/// A small image is padded with sky.
Prepared clip_and_scale(Image image, bool sky_removed, bool boxed, const Preprocessing& settings,
                        std::span<float> stamp) {
  constexpr double kNucleusRadius = 10;
  Prepared result;
  Image& view = result.view;
  result.scale = boxed ? static_cast<double>(image.width) / kStampSize : 1;
  view = boxed ? resized(image, kStampSize, kStampSize) : std::move(image);
  const Sky sky = sky_removed ? Sky() : measure_sky(view);
  const Index top = (view.height - kStampSize) / 2;
  const Index left = (view.width - kStampSize) / 2;
  result.flags = flag_missing(view, {top, left, top + kStampSize - 1, left + kStampSize - 1});
  fill_holes(view);
  std::ranges::transform(
      crop(view, top, left, kStampSize, kStampSize).pixels, stamp.begin(), [&](float pixel) {
        const double light = std::isfinite(pixel) ? pixel - sky.level : 0;
        return light < settings.clip_sigma * sky.sigma ? 0 : static_cast<float>(light);
      });
  const auto [least, peak] = std::ranges::minmax(stamp);
  if (least == peak || std::isinf(peak)) {
    fail("its central {}x{} pixels are blank: none stands out from the sky", kStampSize,
         kStampSize);
  }
  result.flags |= kBrighterNeighbour;
  for (Index i = 0; i < kStampPixels; ++i) {
    stamp[i] /= peak;
    if (stamp[i] == 1 && std::hypot(i / kStampSize - kStampSize / 2,
                                    i % kStampSize - kStampSize / 2) < kNucleusRadius) {
      result.flags &= ~kBrighterNeighbour;
    }
  }
  return result;
}

/// The contrast recipe on all of `image`, binned down to the usual view.
Prepared standardise_view(Image image, bool sky_removed, const Preprocessing& settings,
                          std::span<float> stamp) {
  constexpr double kFlaggedRadii = 2;
  const Index longest = std::max(image.height, image.width);
  const double scale = std::max(static_cast<double>(longest) / kUsualView, 1.0);
  const auto binned = [&](Index length) {
    return std::max<Index>(std::llround(static_cast<double>(length) / scale), kSmallestSide);
  };
  const Image bare =
      scale > 1 ? resized(image, binned(image.height), binned(image.width)) : std::move(image);
  Image view = bare;
  fill_holes(view);
  Findings found = standardise(view, sky_removed, settings, stamp);
  const auto [x, y, radius, axis_ratio, angle] = found.moments;
  const double reach = surroundings(found.moments);
  const Box around{std::max<Index>(std::llround(y - reach), 0),
                   std::max<Index>(std::llround(x - reach), 0),
                   std::min<Index>(std::llround(y + reach), bare.height - 1),
                   std::min<Index>(std::llround(x + reach), bare.width - 1)};
  found.flags |= flag_missing(bare, around) | flag_missing(bare, found.moments, kFlaggedRadii);
  return {found, std::move(view), scale};
}

/// Looks at twice as much of a large image for as long as the galaxy fills what it sees.
Prepared standardise_widening(Image image, bool sky_removed, bool boxed,
                              const Preprocessing& settings, std::span<float> stamp) {
  const Index shortest = std::min(image.height, image.width);
  for (Index side = boxed ? image.width : kUsualView;; side *= 2) {
    Image part = with_usable_centre(at_most(image, side), sky_removed);
    Prepared result = standardise_view(without_margins(std::move(part), kSmallestSide), sky_removed,
                                       settings, stamp);
    if (side >= shortest ||
        1.5 * kExtent * result.moments.radius < InscribedCircle(result.view).radius) {
      return result;
    }
    // A strip would otherwise be binned by its length.
    image = at_most(std::move(image), shortest);
  }
}

}  // namespace

Prepared prepare_stamp(Image image, std::string_view done, const Preprocessing& settings,
                       std::span<float> stamp, bool boxed) {
  if (std::min(image.height, image.width) < kSmallestSide) {
    fail("it is {}x{} pixels, under the least, {}x{}", image.height, image.width, kSmallestSide,
         kSmallestSide);
  }
  const bool sky_removed = !done.empty();
  if (settings.recipe == kPaperRecipe) {
    Image part = boxed ? std::move(image) : at_most(std::move(image), kUsualView);
    return clip_and_scale(with_usable_centre(std::move(part), sky_removed), sky_removed, boxed,
                          settings, stamp);
  }
  if (done != kContrastRecipe) {
    return standardise_widening(std::move(image), sky_removed, boxed, settings, stamp);
  }
  if (image.height != kStampSize || image.width != kStampSize ||
      !std::ranges::all_of(image.pixels, [](float pixel) { return std::isfinite(pixel); })) {
    fail("its file is marked as prepared, but it is not {}x{} finite numbers", kStampSize,
         kStampSize);
  }
  std::ranges::copy(image.pixels, stamp.begin());
  return {{}, std::move(image)};
}

void prepare_rotated(const Image& view, std::string_view done, const Preprocessing& settings,
                     double angle, std::span<const float> stamp, std::span<float> rotated) {
  if (settings.recipe != kPaperRecipe && done != kContrastRecipe) {
    try {
      standardise(rotate_image(view, angle), !done.empty(), settings, rotated);
      return;
    } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
      // A galaxy that barely stands out from the sky may not in its copy, which must not lose it.
    }
  }
  rotate_stamp(stamp, angle, rotated);
}

}  // namespace vqmorph
