#include "io/images/frames.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "base/error.hpp"
#include "io/images/bands.hpp"
#include "io/images/input_files.hpp"

namespace vqmorph::io {
namespace {

struct Target {
  SkyPoint point;
  Index row;
};

struct Hit {
  Index row;
  Placement placement;
};

std::vector<Target> by_declination(const Catalogue& catalogue) {
  std::vector<Target> targets;
  for (Index row = 0; const Catalogue::Entry& entry : catalogue.entries) {
    if (entry.position_fault.empty()) {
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

Footprint footprint_of(const FitsFile& file, const Wcs& wcs, const ImageHdu& hdu) {
  const double x = static_cast<double>(hdu.width() - 1) / 2;
  const double y = static_cast<double>(hdu.height() - 1) / 2;
  const std::optional<SkyPoint> centre = wcs.to_sky({x, y});
  const std::optional<SkyPoint> right = wcs.to_sky({x + 1, y});
  const std::optional<SkyPoint> above = wcs.to_sky({x, y + 1});
  if (!centre || !right || !above) {
    bad_file(file.name(), "its WCS puts its centre off the sky");
  }
  Footprint footprint{*centre, 0,
                      3600 * std::sqrt(separation(*centre, *right) * separation(*centre, *above))};
  for (const double across : {-0.5, x, 2 * x + 0.5}) {
    for (const double up : {-0.5, y, 2 * y + 0.5}) {
      const std::optional<SkyPoint> edge = wcs.to_sky({across, up});
      footprint.radius = std::max(footprint.radius, edge ? 1.1 * separation(*centre, *edge) : 180);
    }
  }
  return footprint;
}

void add_frames(const Path& path, const std::vector<Target>& targets, const ReadOptions& options,
                std::vector<Frame>& frames, std::vector<Hit>& hits) {
  if (format_of(path) != ImageFormat::kFits) {
    bad_file(path, "not a FITS file, so it has no WCS");
  }
  const FitsFile file = FitsFile::open(path);
  const std::size_t before = frames.size();
  for (const ImageHdu& hdu : find_science(file, options).images) {
    std::ignore = file.move_to(hdu.number);
    const std::optional<Wcs> wcs = Wcs::of(file);
    if (!wcs || hdu.depths.size() > 1) {
      continue;
    }
    const auto [centre, radius, pixel_scale] = footprint_of(file, *wcs, hdu);
    const Index plane = choose_band(path, band_names(file, hdu), hdu.planes(), options);
    const auto dec = [](const Target& target) { return target.point.dec; };
    for (auto target = std::ranges::lower_bound(targets, centre.dec - radius, {}, dec);
         target != targets.end() && target->point.dec <= centre.dec + radius; ++target) {
      // Far from a frame, a distortion's polynomial can fold the sky back onto it.
      const auto at =
          separation(centre, target->point) <= radius ? wcs->to_pixel(target->point) : std::nullopt;
      if (at && margin_of(hdu, *at) >= 0) {
        hits.push_back({target->row, {std::ssize(frames), *at}});
      }
    }
    frames.push_back({path, hdu, plane, pixel_scale});
  }
  if (frames.size() == before) {
    bad_file(path, "has no image with a celestial WCS");
  }
}

/// Where the frames are of several bands, drops the hits on all but the wanted one.
void keep_one_band(const std::vector<Frame>& frames, const ReadOptions& options,
                   std::vector<Hit>& hits) {
  std::set<std::string> filters;
  for (const Frame& frame : frames) {
    if (frame.hdu.planes() == 1 && !frame.hdu.filter.empty()) {
      filters.insert(frame.hdu.filter);
    }
  }
  const std::string band = wanted_band(options);
  const auto wanted = [&](const std::string& filter) { return is_band(filter, band); };
  if (filters.size() > 1 && std::ranges::none_of(filters, wanted)) {
    fail("the frames are of several bands, and none is {}; give `band` one of {}", band,
         fmt::join(filters, ", "));
  }
  std::erase_if(hits, [&](const Hit& hit) {
    const ImageHdu& hdu = frames[hit.placement.frame].hdu;
    return filters.size() > 1 && hdu.planes() == 1 && !hdu.filter.empty() && !wanted(hdu.filter);
  });
}

/// An image and its weight map, say, which no card tells apart.
void refuse_twins(const Frame& a, PixelPoint on_a, const Frame& b, PixelPoint on_b) {
  if (a.hdu.axes != b.hdu.axes || std::hypot(on_a.x - on_b.x, on_a.y - on_b.y) > 1e-6) {
    return;
  }
  if (a.file == b.file && a.hdu.number != b.hdu.number) {
    fail("{}: HDUs {} and {} cover the same sky; choose one with `hdu`", a.file.string(),
         a.hdu.number, b.hdu.number);
  }
  fail("{} and {} cover the same sky, pixel for pixel; name only the science frames of one band",
       a.file.string(), b.file.string());
}

}  // namespace

Frames place_on_frames(const std::vector<Path>& files, const Catalogue& catalogue,
                       const ReadOptions& options) {
  const std::vector<Target> targets = by_declination(catalogue);
  Frames result;
  std::vector<Frame>& frames = result.frames;
  std::vector<Hit> hits;
  for (const Path& file : files) {
    std::string fault = fault_of([&] { add_frames(file, targets, options, frames, hits); });
    if (!fault.empty()) {
      result.unusable.push_back({stem_of(file), file, {}, std::move(fault)});
    }
  }
  keep_one_band(frames, options, hits);
  result.placements.resize(catalogue.entries.size());
  for (const auto& [row, next] : hits) {
    Placement& best = result.placements[row];
    if (best.frame >= 0) {
      refuse_twins(frames[best.frame], best.at, frames[next.frame], next.at);
    }
    if (best.frame < 0 ||
        margin_of(frames[next.frame].hdu, next.at) > margin_of(frames[best.frame].hdu, best.at)) {
      best = next;
    }
  }
  return result;
}

}  // namespace vqmorph::io
