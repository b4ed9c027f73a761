#include "prep/framing.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "prep/filters.hpp"
#include "prep/missing.hpp"

namespace vqmorph {

Framing::Framing(Observation galaxy, Prepared& prepared)
    : galaxy_(std::move(galaxy)),
      shortest_(std::min(galaxy_.image.height, galaxy_.image.width)),
      side_(galaxy_.boxed ? galaxy_.image.width : kUsualView) {
  look(prepared);
}

void Framing::look(Prepared& prepared) {
  const auto centre_of = [&](Image& band) {
    return with_usable_centre(at_most(side_ >= shortest_ ? std::move(band) : Image(band), side_),
                              galaxy_.prepared_by != nullptr);
  };
  const Index rows = galaxy_.image.height;
  const Index columns = galaxy_.image.width;
  Image part = without_margins(centre_of(galaxy_.image), kMinImageSide);
  const Index height = part.height;
  const Index width = part.width;
  const Index top = top_ + (rows - height) / 2;
  const Index left = left_ + (columns - width) / 2;
  prepared.rows = {top, top + height};
  prepared.columns = {left, left + width};
  const double scale = prepared.scale =
      std::max(static_cast<double>(std::max(height, width)) / kUsualView, 1.0);
  const auto binned = [&](Index length) {
    return std::max<Index>(std::llround(static_cast<double>(length) / scale), kMinImageSide);
  };
  bare_.clear();
  const auto view_of = [&](Image band) {
    Image view = scale > 1 ? resized(band, binned(height), binned(width)) : std::move(band);
    bare_.push_back(has_missing(view) ? view : Image());
    if (!bare_.back().pixels.empty()) {
      fill_holes(view);
    }
    return view;
  };
  prepared.view = view_of(std::move(part));
  prepared.other_views.clear();
  for (Image& band : galaxy_.other_bands) {
    prepared.other_views.push_back(view_of(crop_centre(centre_of(band), height, width)));
  }
}

bool Framing::accept(const Findings& found, Prepared& prepared) {
  constexpr double kFlaggedRadii = 2;
  if (found.peak == 0) {
    fail<UnusableGalaxy>(
        "it is blank: within the largest circle about its centre, nothing stands out from the sky");
  }
  const Image& view = prepared.view;
  const auto [x, y, radius, axis_ratio, angle] = found.moments;
  if (side_ < shortest_ &&
      1.5 * kExtent * radius >= static_cast<double>(std::min(view.height, view.width) - 1) / 2) {
    // A strip would otherwise be binned by its length.
    top_ += (galaxy_.image.height - shortest_) / 2;
    left_ += (galaxy_.image.width - shortest_) / 2;
    galaxy_.image = at_most(std::move(galaxy_.image), shortest_);
    for (Image& band : galaxy_.other_bands) {
      band = at_most(std::move(band), shortest_);
    }
    side_ *= 2;
    look(prepared);
    return false;
  }
  static_cast<Findings&>(prepared) = found;
  const double reach = surroundings(found.moments);
  const Box around{std::max<Index>(std::llround(y - reach), 0),
                   std::max<Index>(std::llround(x - reach), 0),
                   std::min<Index>(std::llround(y + reach), view.height - 1),
                   std::min<Index>(std::llround(x + reach), view.width - 1)};
  prepared.flags |= flag_missing(bare_.front().pixels.empty() ? view : bare_.front(), found.moments,
                                 kFlaggedRadii);
  for (const Image& band : bare_) {
    prepared.flags |= band.pixels.empty() ? 0 : flag_missing(band, around);
  }
  return true;
}

}  // namespace vqmorph
