// A frame is searched a tile at a time, so it need not fit in memory. Tiles overlap, as frames do,
// and a source that is seen twice is kept where it has the most room.
#include "io/images/detection.hpp"

#include "base/error.hpp"
#include "io/images/extraction.hpp"
#include "io/images/input_files.hpp"

namespace vqmorph::io {
namespace {

struct Sighting : Extracted {
  Index frame = 0;
  Index tile = 0;  ///< Counted over all the frames.
  double room = 0;
  SkyPoint position{};
  bool repeated = false;
  bool confirmed = false;  ///< Another tile has it too.
};

void search_frame(const Frames& frames, Index number, const Plane& plane, Index& tile,
                  std::vector<Sighting>& all) {
  constexpr Index kOverlap = 256;
  constexpr double kLeeway = 8;  // So that no source is lost between two tiles.
  PlaneReader reader(*frames.caches, true, false);
  const ImageHdu& hdu = plane.hdu;
  const auto widened = [](Range core, Index length) {
    return Range{std::max<Index>(core.first - kOverlap, 0), std::min(core.last + kOverlap, length)};
  };
  const auto room_in = [](Range range, double place) {
    return 0.5 + std::min(place - static_cast<double>(range.first),
                          static_cast<double>(range.last - 1) - place);
  };
  for (const Range down : fields_along(hdu.height())) {
    for (const Range across : fields_along(hdu.width())) {
      const Range rows = widened(down, hdu.height());
      const Range columns = widened(across, hdu.width());
      Stamp part = reader.read(plane, rows, columns);
      rescale_extremes(part);
      for (Extracted found :
           extract_sources(std::move(part.image), part.imaging.variance, hdu.file)) {
        const PixelPoint at = found.peak = {found.peak.x + static_cast<double>(columns.first),
                                            found.peak.y + static_cast<double>(rows.first)};
        if (const auto& wcs = frames.frames[number].wcs;
            std::min(room_in(down, at.y), room_in(across, at.x)) > -kLeeway) {
          all.push_back({found, number, tile, std::min(room_in(rows, at.y), room_in(columns, at.x)),
                         wcs ? wcs->to_sky(at) : SkyPoint()});
        }
      }
      ++tile;
    }
  }
}

/// `along` is a coordinate, and `apart` a distance. pixel(sighting) is a pixel in their unit.
void mark_repeats(std::vector<Sighting*> some, auto along, auto apart, auto pixel) {
  constexpr double kSamePixels = 2.5;
  const auto place = [&](const Sighting* own) { return along(*own); };
  std::ranges::sort(some, {}, place);
  // Calls visit(one, other, pixels apart) for those of other tiles that are on each or just
  // outside.
  const auto for_neighbours = [&](auto visit) {
    for (Sighting* one : some) {  // NOLINT(misc-const-correctness): some visits change it.
      const double reach = std::max(1.5 * one->radius, kSamePixels) * pixel(*one);
      for (auto next = std::ranges::lower_bound(some, along(*one) - reach, {}, place);
           next != some.end() && along(**next) < along(*one) + reach; ++next) {
        if ((*next)->tile != one->tile && apart(*one, **next) < reach) {
          visit(*one, **next, apart(*one, **next) / pixel(*one));
        }
      }
    }
  };
  for_neighbours([&](Sighting& kept, Sighting& other, double distance) {
    // The part of a source that is cut off by an edge may peak anywhere in the whole.
    const double same = other.truncated ? kept.radius : kept.radius / 4;
    if (distance < std::max(same, kSamePixels) &&
        std::pair(other.room, kept.tile) < std::pair(kept.room, other.tile)) {
      kept.confirmed = other.repeated = true;
    }
  });
  // A tile that has only the edge of a galaxy takes its knots for sources.
  for_neighbours([](const Sighting& whole, Sighting& other, double /*distance*/) {
    other.repeated =
        other.repeated || (!whole.truncated && !other.confirmed && other.radius < whole.radius / 2);
  });
}

/// As the IAU names sources: JHHMMSS.sss+DDMMSS.ss, cut off and not rounded.
std::string designation(SkyPoint point) {
  const auto ra = static_cast<Index>(point.ra / 15 * 3600'000);
  const auto dec = static_cast<Index>(std::abs(point.dec) * 3600'00);
  return fmt::format("J{:02}{:02}{:02}.{:03}{}{:02}{:02}{:02}.{:02}", ra / 3600'000,
                     ra / 60'000 % 60, ra / 1000 % 60, ra % 1000, point.dec < 0 ? '-' : '+',
                     dec / 3600'00, dec / 60'00 % 60, dec / 100 % 60, dec % 100);
}

}  // namespace

Catalogue detect_sources(Frames& frames, const ReadOptions& options) {
  const std::vector<const Plane*> planes = first_band_of(frames, options);
  std::vector<Sighting> all;
  for (Index number = 0, tile = 0; number < std::ssize(planes); ++number) {
    const std::size_t before = all.size();
    if (const Plane* plane = planes[number]; plane != nullptr) {
      if (std::string fault = fault_of([&] { search_frame(frames, number, *plane, tile, all); });
          !fault.empty()) {
        frames.unusable.push_back(
            {stem_of(plane->hdu.file), plane->hdu.file, {}, std::move(fault)});
        all.resize(before);
      }
    }
    std::vector<Sighting*> own;
    std::ranges::transform(std::span(all).subspan(before), std::back_inserter(own),
                           [](Sighting& one) { return &one; });
    mark_repeats(
        std::move(own), [](const Sighting& one) { return one.peak.y; },
        [](const Sighting& a, const Sighting& b) {
          return std::hypot(a.peak.x - b.peak.x, a.peak.y - b.peak.y);
        },
        [](const Sighting& /*one*/) { return 1.0; });
  }
  std::vector<Sighting*> placed;
  for (Sighting& one : all) {
    if (one.position.known() && !one.repeated) {
      placed.push_back(&one);
    }
  }
  mark_repeats(
      std::move(placed), [](const Sighting& one) { return one.position.dec; },
      [](const Sighting& a, const Sighting& b) { return separation(a.position, b.position); },
      [&](const Sighting& one) { return frames.frames[one.frame].pixel_scale / 3600; });

  std::erase_if(all, [](const Sighting& one) { return one.repeated; });
  if (all.empty()) {
    const std::vector<Stamp>& files = frames.unusable;
    fail("`detect` has found no source{}",
         files.empty() ? "" : fmt::format(" ({}: {})", files[0].file, files[0].fault));
  }
  Catalogue catalogue{{}, true, true};
  for (const Sighting& one : all) {
    const ImageHdu& hdu = planes[one.frame]->hdu;
    if (one.position.known()) {
      catalogue.entries.push_back({designation(one.position), one.position.ra, one.position.dec});
    } else {
      frames.placements.push_back({std::ssize(catalogue.entries), one.frame, one.peak});
      catalogue.entries.push_back({fmt::format("{}:{}:{:.0f}:{:.0f}", stem_of(hdu.file), hdu.number,
                                               std::abs(one.peak.x), std::abs(one.peak.y))});
    }
  }
  place_rows(frames, catalogue);
  return catalogue;
}

}  // namespace vqmorph::io
