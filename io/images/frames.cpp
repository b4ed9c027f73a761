#include "io/images/frames.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "io/images/bands.hpp"
#include "io/images/input_files.hpp"

namespace vqmorph::io {
namespace {

struct Target {
  SkyPoint point;
  Index row;
};

std::vector<Target> by_declination(const Catalogue& catalogue) {
  std::vector<Target> targets;
  for (Index row = 0; const Catalogue::Entry& entry : catalogue.entries) {
    if (entry.position_fault.empty() && entry.position().known()) {
      targets.push_back({{entry.ra, entry.dec}, row});
    }
    ++row;
  }
  std::ranges::sort(targets, {}, [](const Target& target) { return target.point.dec; });
  return targets;
}

/// Pixels to the nearest edge; negative outside.
double margin_of(const ImageHdu& hdu, PixelPoint at) {
  return 0.5 + std::min({at.x, at.y, static_cast<double>(hdu.width() - 1) - at.x,
                         static_cast<double>(hdu.height() - 1) - at.y});
}

/// A circle on the sky that holds a frame.
struct Footprint {
  SkyPoint centre;
  double radius = 0;
  double pixel_scale = 0;
};

Footprint footprint_of(const Wcs& wcs, const ImageHdu& hdu) {
  const double x = static_cast<double>(hdu.width() - 1) / 2;
  const double y = static_cast<double>(hdu.height() - 1) / 2;
  Footprint footprint{wcs.to_sky({x, y}), 0, wcs.pixel_scale({x, y})};
  if (std::isnan(footprint.pixel_scale)) {
    bad_file(hdu.file, "its WCS puts its centre off the sky");
  }
  for (const double across : {-0.5, x, 2 * x + 0.5}) {
    for (const double up : {-0.5, y, 2 * y + 0.5}) {
      const SkyPoint edge = wcs.to_sky({across, up});
      footprint.radius =
          std::max(footprint.radius, edge.known() ? 1.1 * separation(footprint.centre, edge) : 180);
    }
  }
  return footprint;
}

void place_on(const Wcs& wcs, Index frame, const std::vector<Target>& targets, Frames& result) {
  const ImageHdu& hdu = result.frames[frame].planes[0].hdu;
  const auto [centre, radius, pixel_scale] = footprint_of(wcs, hdu);
  const auto dec = [](const Target& target) { return target.point.dec; };
  for (auto target = std::ranges::lower_bound(targets, centre.dec - radius, {}, dec);
       target != targets.end() && target->point.dec <= centre.dec + radius; ++target) {
    // Far from a frame, a distortion's polynomial can fold the sky back onto it.
    const auto at =
        separation(centre, target->point) <= radius ? wcs.to_pixel(target->point) : std::nullopt;
    if (at && margin_of(hdu, *at) >= 0) {
      result.placements.push_back({target->row, frame, *at});
    }
  }
}

void add_frames(const ImageFile& known, const std::vector<Target>& targets,
                const ReadOptions& options, Frames& result) {
  if (format_of(known.path) != ImageFormat::kFits) {
    bad_file(known.path, "not a FITS file, so it {}",
             options.detect ? "is no frame" : "has no WCS");
  }
  const FitsContents contents = find_science(FitsFile::open(known.path), known, options);
  const std::size_t before = result.frames.size();
  for (const DescribedHdu& hdu : contents.images) {
    const std::optional<Wcs> wcs = Wcs::of(hdu.file, *hdu.header);
    if ((!wcs && !options.detect) || hdu.depths.size() > 1) {
      continue;
    }
    Frame& frame = result.frames.emplace_back(
        Frame{{}, wcs ? footprint_of(*wcs, hdu).pixel_scale : 1, 0, wcs.has_value()});
    for (Index plane = 0; plane < hdu.planes(); ++plane) {
      std::string& band = frame.planes.emplace_back(plane_of(contents, hdu, plane)).band;
      if (hdu.planes() > 1 && hdu.plane_bands.empty()) {
        band.clear();
      } else if (hdu.planes() == 1 && contents.named_by_band &&
                 wavelength_of(plain_band(hdu.name))) {
        band = hdu.name;
      }
    }
    if (options.detect) {
      frame.wcs = wcs;
    } else if (wcs) {
      place_on(*wcs, std::ssize(result.frames) - 1, targets, result);
    }
  }
  if (result.frames.size() == before) {
    bad_file(known.path, "has no image with a celestial WCS");
  }
}

/// An image and its weight map, say, which no card tells apart.
void refuse_twins(const Plane& a, PixelPoint on_a, const Plane& b, PixelPoint on_b) {
  if (a.hdu.axes != b.hdu.axes || std::hypot(on_a.x - on_b.x, on_a.y - on_b.y) > 1e-6 ||
      (!a.band.empty() && !b.band.empty() && plain_band(a.band) != plain_band(b.band))) {
    return;
  }
  if (a.hdu.file == b.hdu.file && a.hdu.number != b.hdu.number) {
    fail("{}: HDUs {} and {} cover the same sky; choose one with `hdu`", a.hdu.file, a.hdu.number,
         b.hdu.number);
  }
  fail("{} and {} cover the same sky, pixel for pixel; name only the science frames", a.hdu.file,
       b.hdu.file);
}

void put_in_order(Frames& result) {
  const auto plane = [&](const Placement& place) -> const Plane& {
    return result.frames[place.frame].planes[0];
  };
  const auto order = [&](const Placement& place) {
    return std::pair(place.row, -margin_of(plane(place).hdu, place.at));
  };
  std::ranges::stable_sort(result.placements, {}, order);
  for (auto a = result.placements.begin(); a != result.placements.end(); ++a) {
    result.frames[a->frame].last_row = a->row;
    for (auto b = a + 1; b != result.placements.end() && b->row == a->row &&
                         order(*b).second < order(*a).second + 1e-6;
         ++b) {
      refuse_twins(plane(*a), a->at, plane(*b), b->at);
    }
  }
}

}  // namespace

std::span<const Placement> Frames::of_row(Index row) const {
  return std::ranges::equal_range(placements, row, {}, &Placement::row);
}

Frames place_on_frames(const std::vector<ImageFile>& files, const Catalogue& catalogue,
                       const ReadOptions& options) {
  const std::vector<Target> targets = by_declination(catalogue);
  Frames result;
  for (const ImageFile& file : files) {
    std::string fault = fault_of([&] { add_frames(file, targets, options, result); });
    if (!fault.empty()) {
      result.unusable.push_back({stem_of(file.path), file.path, {}, std::move(fault)});
    }
  }
  put_in_order(result);
  return result;
}

void place_rows(Frames& frames, const Catalogue& catalogue) {
  const std::vector<Target> targets = by_declination(catalogue);
  for (Index frame = 0; frame < std::ssize(frames.frames); ++frame) {
    if (const auto wcs = std::exchange(frames.frames[frame].wcs, std::nullopt)) {
      place_on(*wcs, frame, targets, frames);
    }
  }
  put_in_order(frames);
}

}  // namespace vqmorph::io
