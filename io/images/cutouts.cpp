#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/images/band_stack.hpp"
#include "io/images/fits_planes.hpp"
#include "io/images/frames.hpp"
#include "io/images/large_galaxy.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// Galaxies wait in blocks of up to 128 MiB, so that a frame is opened once for all that it has in
/// a block, however the catalogue is ordered.
constexpr Index kBlockPixels = Index{32} << 20;
constexpr Index kBlockRows = 16384;

/// A plane that a galaxy is on.
struct Source {
  const Plane* plane;
  PixelPoint at;
  const Frame* frame;
};

struct Request {
  Stamp stamp;
  const Catalogue::Entry* entry;
  std::vector<std::vector<Source>> bands{};  ///< For each, those with the most room come first.
  BandChoice choice{};
  bool cut = false;
  Index view = kUsualView;  ///< Its side, unless the user has chosen one.
};

/// As astropy's Cutout2D rounds.
Range span_about(double centre, Index side) {
  const auto first = static_cast<Index>(std::ceil(centre - static_cast<double>(side) / 2));
  return {first, first + side};
}

/// The share of the pixels near the centre that hold data, as the corners of a mosaic do not.
double coverage(const Image& image) {
  const Image middle = at_most(image, 32);
  return static_cast<double>(std::ranges::count_if(
             middle.pixels, [](float pixel) { return std::isfinite(pixel) && pixel != 0; })) /
         static_cast<double>(middle.pixels.size());
}

/// Whether the frames' bands matter: the user named one, or they differ. Throws if they do and no
/// frame has one that is wanted.
bool bands_matter(const Frames& frames, const ReadOptions& options) {
  std::set<std::string> names;
  for (const Frame& frame : frames.frames) {
    for (const Plane& plane : frame.planes) {
      names.insert(plain_band(plane.band));
    }
  }
  const bool unnamed = names.erase("") > 0;
  const Texts wanted = wanted_bands(options);
  const bool by_number = parse_number<Index>(wanted.front()).has_value();
  const bool matter = !by_number && (names.size() > 1 || wanted.size() > 1 ||
                                     (!options.band.empty() && !names.empty()));
  if (const auto band = missing_band({names.begin(), names.end()}, options);
      matter && band && (!unnamed || names.size() > 1 || wanted.size() > 1)) {
    fail("among the frames' bands, none is {}; give `band` from among {}", *band,
         fmt::join(names, ", "));
  }
  return matter;
}

class Cutter {
 public:
  Cutter(const Frames& frames, const Catalogue& catalogue, const ReadOptions& options,
         const StampSink& sink)
      : frames_(&frames),
        catalogue_(&catalogue),
        options_(&options),
        with_colours_(sink.with_colours),
        with_stars_(sink.with_stars),
        by_band_(bands_matter(frames, options)) {}

  /// Sorts the planes that the galaxy is on into bands, and chooses among them.
  void plan(Index row, Request& request) const {
    const std::span<const Placement> places = frames_->of_row(row);
    const auto [ra, dec] = request.stamp.position;
    if (places.empty()) {
      bad_file("", "its position, {:.5f} {:+.5f}, is on no frame", ra, dec);
    }
    Texts names;
    for (const Placement& place : places) {
      const Frame& frame = frames_->frames[place.frame];
      for (Index i = 0; i < std::ssize(frame.planes); ++i) {
        const std::string name = label(frame, i);
        const auto band = std::ranges::find(names, name) - names.begin();
        if (band == std::ssize(names)) {
          names.push_back(name);
          request.bands.emplace_back();
        }
        request.bands[band].push_back({&frame.planes[i], place.at, &frame});
      }
    }
    const std::string& file = request.bands[0][0].plane->hdu.file;
    if (const auto band = missing_band(names, *options_); by_band_ && band) {
      bad_file("", "its position, {:.5f} {:+.5f}, is on no frame of the band {}", ra, dec, *band);
    }
    request.choice = choose_among(file, names);
    request.stamp.file = lead_of(request).plane->hdu.file;
  }

  [[nodiscard]] const Plane* first_band_on(const Frame& frame) const {
    Texts names;
    for (const Frame& other : by_band_ ? std::span(frames_->frames) : std::span(&frame, 1)) {
      for (Index i = 0; i < std::ssize(other.planes); ++i) {
        if (std::string name = label(other, i); std::ranges::count(names, name) == 0) {
          names.push_back(std::move(name));
        }
      }
    }
    const std::string& first = names[choose_among(frame.planes[0].hdu.file, names).wanted.front()];
    for (Index i = 0; i < std::ssize(frame.planes); ++i) {
      if (label(frame, i) == first) {
        return &frame.planes[i];
      }
    }
    return nullptr;
  }

  static const Source& lead_of(const Request& request) {
    return request.bands[request.choice.wanted[0]][0];
  }

  [[nodiscard]] Index side_on(const Source& source, const Request& request) const {
    const Index fixed = options_->box > 0 ? options_->box : request.view;
    return catalogue_->box_radii > 0 ? catalogue_->box_of(*request.entry, source.frame->pixel_scale)
                                     : fixed;
  }

  void cut(Request& request, PlaneReader& reader) const {
    const bool aligned = request.choice.wanted.size() + request.choice.colours.size() > 1;
    double arcseconds = 0;  // Across the first band's cutout.
    stack_bands(request.stamp, request.choice, [&](Index band) {
      const bool lead = band == request.choice.wanted.front();
      std::optional<Stamp> best;
      double covered = 0;
      for (const Source& source : request.bands[band]) {
        // Another band's frame may be turned, so it must cover the diagonal.
        const Index side =
            lead || !source.frame->on_sky
                ? side_on(source, request)
                : std::llround(
                      std::min(1.5 * arcseconds / source.frame->pixel_scale + 4, 2.0 * kMaxBox));
        Stamp stamp = cut_from(source, side, aligned, reader);
        if (lead) {
          describe_imaging(source, reader, stamp.imaging);
        }
        const double own = request.bands[band].size() > 1 ? coverage(stamp.image) : 1;
        if (!best || own > covered + 0.1) {
          covered = own;
          arcseconds = lead ? static_cast<double>(side) * source.frame->pixel_scale : arcseconds;
          request.stamp.file = lead ? stamp.file : request.stamp.file;
          best = std::move(stamp);
        }
        if (covered > 0.9) {
          break;
        }
      }
      return std::move(best).value_or(Stamp());
    });
  }

 private:
  [[nodiscard]] BandChoice choose_among(const std::string& file, const Texts& names) const {
    const bool named = by_band_ || names.size() == 1;
    return choose_bands(file, named ? names : Texts(), std::ssize(names), *options_, with_colours_);
  }

  void describe_imaging(const Source& source, PlaneReader& reader, Imaging& imaging) const {
    if (const auto& wcs = reader.wcs_of(source.plane->hdu)) {
      imaging.sky = tangent_plane(*wcs, source.at);
    }
    if (with_stars_ && !imaging.psf) {
      // Damage elsewhere on the frame must not cost this galaxy.
      fault_of([&] { imaging.psf = reader.psf_near(*source.plane, source.at); });
    }
  }

  /// Planes of one band get the same. A frame that names no band is taken for the wanted one.
  [[nodiscard]] std::string label(const Frame& frame, Index plane) const {
    const std::string& band = frame.planes[plane].band;
    if (frame.planes.size() > 1 && (band.empty() || !by_band_)) {
      return std::to_string(plane);
    }
    if (!by_band_) {
      return "";
    }
    return plain_band(band.empty() ? wanted_bands(*options_).front() : band);
  }

  static Stamp cut_from(const Source& source, Index side, bool with_wcs, PlaneReader& reader) {
    const Range rows = span_about(source.at.y, side);
    const Range columns = span_about(source.at.x, side);
    Stamp stamp = reader.read(*source.plane, rows, columns);
    if (const auto wcs = with_wcs ? reader.wcs_of(source.plane->hdu) : std::nullopt) {
      stamp.wcs = wcs->from({static_cast<double>(columns.first), static_cast<double>(rows.first)});
    }
    return stamp;
  }

  const Frames* frames_;
  const Catalogue* catalogue_;
  const ReadOptions* options_;
  bool with_colours_;
  bool with_stars_;
  bool by_band_;
};

/// The block ends before the row `next_row`.
void read_block(const Cutter& cutter, std::vector<Request> block, Index next_row,
                FrameCaches& caches, const StampSink& sink) {
  std::vector<Request*> by_frame;
  for (Request& request : block) {
    if (request.stamp.fault.empty()) {
      by_frame.push_back(&request);
    }
  }
  // A frame whose tiles may not all be kept is cut from its first row to its last.
  std::ranges::stable_sort(by_frame, {}, [](const Request* request) {
    const Source& source = Cutter::lead_of(*request);
    const ImageHdu& hdu = source.plane->hdu;
    const Index planes = std::ssize(request->choice.wanted) + std::ssize(request->choice.colours);
    const Index bytes =
        hdu.width() * hdu.height() * planes *
        (std::max(std::abs(hdu.bitpix) / 8, 4) + 8 * std::ssize(source.plane->marks));
    return std::tuple(std::string_view(hdu.file), hdu.number,
                      2 * bytes > TileCache::capacity() ? source.at.y : 0);
  });
  // Each is passed on as soon as all before it have been. Only then is a large galaxy cut again,
  // since a block of those would not fit in memory.
  auto next = block.begin();
  const auto pass_on = [&](PlaneReader* in_use, std::string_view its_file) {
    for (; next != block.end() && (next->cut || !next->stamp.fault.empty()); ++next) {
      Stamp& stamp = next->stamp;
      PlaneReader other(caches, true, false);
      while (stamp.fault.empty() && !stamp.boxed && next->view < kWidestView &&
             may_outgrow_its_view(stamp.image)) {
        next->view *= 2;
        stamp.fault =
            fault_of([&] { cutter.cut(*next, stamp.file == its_file ? *in_use : other); });
      }
      sink.consume(std::move(stamp));
    }
  };
  const auto file_of = [](const Request* request) -> const std::string& {
    return Cutter::lead_of(*request).plane->hdu.file;
  };
  for (auto first = by_frame.begin(); first != by_frame.end();) {
    const auto last = std::ranges::upper_bound(first, by_frame.end(), file_of(*first), {}, file_of);
    const Source& lead = Cutter::lead_of(**first);
    const Index side = cutter.side_on(lead, **first);
    const ImageHdu& hdu = lead.plane->hdu;
    PlaneReader reader(caches, lead.frame->last_row >= next_row,
                       2 * (last - first) * side * side > hdu.width() * hdu.height());
    for (; first != last; ++first) {
      (*first)->stamp.fault = fault_of([&] { cutter.cut(**first, reader); });
      (*first)->cut = true;
      pass_on(&reader, hdu.file);
    }
  }
  pass_on(nullptr, "");
}

}  // namespace

std::vector<const Plane*> first_band_of(const Frames& frames, const ReadOptions& options) {
  const Catalogue none;
  const Cutter cutter(frames, none, options, {});
  std::vector<const Plane*> planes(frames.frames.size());
  std::ranges::transform(frames.frames, planes.begin(),
                         [&](const Frame& frame) { return cutter.first_band_on(frame); });
  return planes;
}

void read_cutouts(const Frames& frames, const Path& path, const Catalogue& catalogue,
                  const ReadOptions& options, const StampSink& sink) {
  const Cutter cutter(frames, catalogue, options, sink);
  const Range rows = sink.rows.within(std::ssize(catalogue.entries));
  for (const Stamp& file : frames.unusable) {
    if (rows.first == 0 && sink.wanted(file.id)) {
      sink.consume(file);
    }
  }
  std::vector<Request> block;
  Index pixels = 0;
  for (Index row = rows.first; row < rows.last; ++row) {
    const Catalogue::Entry& entry = catalogue.entries[row];
    if (!sink.wanted(entry.id)) {
      continue;
    }
    Request& request = block.emplace_back(Request{{entry.id, path}, &entry});
    request.stamp.position = entry.position();
    request.stamp.row = request.stamp.catalogue_row = row;
    request.stamp.boxed = options.box > 0 || catalogue.box_radii > 0;
    request.stamp.fault = !entry.position_fault.empty() ? entry.position_fault : fault_of([&] {
      cutter.plan(row, request);
      const Index side = cutter.side_on(Cutter::lead_of(request), request);
      pixels +=
          side * side * (std::ssize(request.choice.wanted) + std::ssize(request.choice.colours));
    });
    if (pixels >= kBlockPixels || std::ssize(block) == kBlockRows) {
      read_block(cutter, std::exchange(block, {}), row + 1, *frames.caches, sink);
      pixels = 0;
    }
  }
  read_block(cutter, std::move(block), rows.last, *frames.caches, sink);
}

}  // namespace vqmorph::io
