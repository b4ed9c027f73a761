// The paper's stamp: the image's centre less its sky, zero below the clip, divided by its peak.
// A small image is padded with sky.
#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "prep/filters.hpp"
#include "prep/missing.hpp"
#include "prep/prepare.hpp"
#include "prep/sky.hpp"

namespace vqmorph {
namespace {

/// Writes one band of the stamp, not yet scaled.
Prepared clip_band(Image image, const Observation& galaxy, double clip_sigma, StampSpan stamp,
                   Index band) {
  const Index side = stamp.shape.side;
  const bool sky_removed = galaxy.prepared_by != nullptr;
  const auto middle = [&](Index length) {
    const Index count = galaxy.boxed ? length : std::min(length, kUsualView);
    return Range{(length - count) / 2, (length - count) / 2 + count};
  };
  Prepared result;
  result.rows = middle(image.height);
  result.columns = middle(image.width);
  image = with_usable_centre(
      crop_centre(std::move(image), result.rows.count(), result.columns.count()), sky_removed);
  Image& view = result.view;
  result.scale = galaxy.boxed ? static_cast<double>(image.width) / static_cast<double>(side) : 1;
  view = galaxy.boxed ? resized(image, side, side) : std::move(image);
  if (!sky_removed) {
    result.sky = result.border_sky.emplace(measure_sky(view));
  }
  const Index top = (view.height - side) / 2;
  const Index left = (view.width - side) / 2;
  result.flags = flag_missing(view, {top, left, top + side - 1, left + side - 1});
  fill_holes(view);
  for (Index i = band; const float pixel : crop(view, top, left, side, side).pixels) {
    const double light = std::isfinite(pixel) ? pixel - result.sky.level : 0;
    stamp.values[i] = light < clip_sigma * result.sky.sigma ? 0 : static_cast<float>(light);
    i += stamp.shape.bands;
  }
  return result;
}

/// All bands are divided by the first one's peak, which keeps the colours.
Prepared prepare(Observation galaxy, const Preprocessing& settings, StampSpan stamp) {
  constexpr double kNucleusRadius = 10;
  const auto [side, bands] = stamp.shape;
  Prepared result = clip_band(std::move(galaxy.image), galaxy, settings.clip_sigma, stamp, 0);
  for (Index band = 1; band < bands; ++band) {
    result.flags |=
        clip_band(std::move(galaxy.other_bands[band - 1]), galaxy, settings.clip_sigma, stamp, band)
            .flags;
  }
  float least = INFINITY;
  float peak = 0;
  for (Index i = 0; i < stamp.shape.count(); i += bands) {
    least = std::min(least, stamp.values[i]);
    peak = std::max(peak, stamp.values[i]);
  }
  if (least == peak || std::isinf(peak)) {
    fail<UnusableGalaxy>("its central {0}x{0} pixels are blank: none stands out from the sky",
                         side);
  }
  result.peak = peak;
  result.flags |= kBrighterNeighbour;
  for (float& value : stamp.values) {
    value /= peak;
  }
  for (Index i = 0; i < side * side; ++i) {
    if (stamp.values[i * bands] == 1 &&
        std::hypot(i / side - side / 2, i % side - side / 2) < kNucleusRadius) {
      result.flags &= ~kBrighterNeighbour;
    }
  }
  return result;
}

}  // namespace

const StampMethod kPaperStamps{.name = "paper", .prepare = prepare};

}  // namespace vqmorph
