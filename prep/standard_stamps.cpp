// Stamps of a standard size and orientation: how much of an image to look at, before `standardise`.
#include <algorithm>
#include <cmath>

#include "prep/background.hpp"
#include "prep/filters.hpp"
#include "prep/missing.hpp"
#include "prep/standardise.hpp"

namespace vqmorph {
namespace {

/// Takes all of `image`, binned down to the usual view.
Prepared standardise_view(Image image, std::vector<Image> others, bool sky_removed,
                          const Preprocessing& settings, StampSpan stamp) {
  constexpr double kFlaggedRadii = 2;
  const Index longest = std::max(image.height, image.width);
  const double scale = std::max(static_cast<double>(longest) / kUsualView, 1.0);
  const auto binned = [&](Index length) {
    return std::max<Index>(std::llround(static_cast<double>(length) / scale), kMinImageSide);
  };
  const Image bare =
      scale > 1 ? resized(image, binned(image.height), binned(image.width)) : std::move(image);
  Image view = bare;
  fill_holes(view);
  std::vector<Image> other_views;
  for (Image& band : others) {
    band = scale > 1 ? resized(band, bare.height, bare.width) : std::move(band);
    fill_holes(other_views.emplace_back(band));
  }
  Findings found = standardise(view, sky_removed, settings, stamp, other_views);
  const auto [x, y, radius, axis_ratio, angle] = found.moments;
  const double reach = surroundings(found.moments);
  const Box around{std::max<Index>(std::llround(y - reach), 0),
                   std::max<Index>(std::llround(x - reach), 0),
                   std::min<Index>(std::llround(y + reach), bare.height - 1),
                   std::min<Index>(std::llround(x + reach), bare.width - 1)};
  found.flags |= flag_missing(bare, around) | flag_missing(bare, found.moments, kFlaggedRadii);
  for (const Image& band : others) {
    found.flags |= flag_missing(band, around);
  }
  return {found, std::move(view), scale, {}, std::move(other_views)};
}

/// Looks at twice as much of a large image for as long as the galaxy fills what it sees.
Prepared prepare(Observation galaxy, const Preprocessing& settings, StampSpan stamp) {
  Image& image = galaxy.image;
  const bool sky_removed = galaxy.prepared_by != nullptr;
  const Index shortest = std::min(image.height, image.width);
  for (Index side = galaxy.boxed ? image.width : kUsualView;; side *= 2) {
    Image part =
        without_margins(with_usable_centre(at_most(image, side), sky_removed), kMinImageSide);
    std::vector<Image> others;
    others.reserve(galaxy.other_bands.size());
    for (const Image& band : galaxy.other_bands) {
      others.push_back(crop_centre(with_usable_centre(at_most(band, side), sky_removed),
                                   part.height, part.width));
    }
    Prepared result =
        standardise_view(std::move(part), std::move(others), sky_removed, settings, stamp);
    if (side >= shortest ||
        1.5 * kExtent * result.moments.radius < InscribedCircle(result.view).radius) {
      return result;
    }
    // A strip would otherwise be binned by its length.
    image = at_most(std::move(image), shortest);
    for (Image& band : galaxy.other_bands) {
      band = at_most(std::move(band), shortest);
    }
  }
}

}  // namespace

const StampMethod kContrastStamps{
    .name = "contrast", .prepare = prepare, .standardise = standardise};
const StampMethod kFisheyeStamps{
    .name = "types", .prepare = prepare, .standardise = standardise, .fisheye = true};

}  // namespace vqmorph
