#include "prep/prepare.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "prep/rotate.hpp"

namespace vqmorph {

Prepared prepare_stamp(Observation galaxy, const Preprocessing& settings, StampSpan stamp) {
  const Image& image = galaxy.image;
  const auto [side, bands] = stamp.shape;
  if (const Index found = 1 + std::ssize(galaxy.other_bands); found != bands) {
    fail("the network takes images of {} bands, and these have {}", bands, found);
  }
  if (std::min(image.height, image.width) < kMinImageSide) {
    fail<UnusableGalaxy>("it is {0}x{1} pixels, under the least, {2}x{2}", image.height,
                         image.width, kMinImageSide);
  }
  if (!is_standardised(galaxy.prepared_by)) {
    return settings.method->prepare(std::move(galaxy), settings, stamp);
  }
  for (Index band = 0; band < bands; ++band) {
    const Image& plane = band == 0 ? image : galaxy.other_bands[band - 1];
    if (plane.height != side || plane.width != side ||
        !std::ranges::all_of(plane.pixels, [](float pixel) { return std::isfinite(pixel); })) {
      fail<UnusableGalaxy>("its file is marked as prepared, but it is not {0}x{0} finite numbers",
                           side);
    }
    for (Index i = 0; i < side * side; ++i) {
      stamp.values[i * bands + band] = plane.pixels[i];
    }
  }
  return {{}, std::move(galaxy.image)};
}

void prepare_rotated(const Prepared& galaxy, const StampMethod* prepared_by,
                     const Preprocessing& settings, double angle, std::span<const float> stamp,
                     StampSpan rotated) {
  if (settings.method->standardise != nullptr && !is_standardised(prepared_by)) {
    try {
      std::vector<Image> others = galaxy.other_views;
      std::ranges::for_each(others, [&](Image& band) { band = rotate_image(band, angle); });
      settings.method->standardise(rotate_image(galaxy.view, angle), prepared_by != nullptr,
                                   settings, rotated, others);
      return;
    } catch (const UnusableGalaxy&) {  // NOLINT(bugprone-empty-catch)
      // A galaxy that barely stands out from the sky may not in its copy, which must not lose it.
    }
  }
  rotate_stamp(stamp, angle, rotated);
}

}  // namespace vqmorph
