// Finding a catalogue's galaxies on large images.
#pragma once

#include <string>
#include <vector>

#include "io/images/file_groups.hpp"
#include "io/images/fits_planes.hpp"
#include "io/tables/catalogue.hpp"

namespace vqmorph::io {

struct Frame {
  std::vector<Plane> planes;  ///< One for each of its bands.
  double pixel_scale = 0;     ///< Arcseconds, at its centre.
  Index last_row = 0;         ///< Of the catalogue, that is on it.
  bool on_sky = true;         ///< It has a WCS, as it need not with `detect`.
  std::optional<Wcs> wcs{};   ///< Only until its sources have been detected.
};

struct Placement {
  Index row = 0;  ///< Of the catalogue.
  Index frame = 0;
  PixelPoint at{};
};

struct Frames {
  std::vector<Frame> frames;
  /// By row, and in each row by the room to the frame's edges, with the most first.
  std::vector<Placement> placements;
  std::vector<Stamp> unusable;  ///< The files that are not frames, and why.
  std::shared_ptr<FrameCaches> caches = std::make_shared<FrameCaches>();

  [[nodiscard]] std::span<const Placement> of_row(Index row) const;
};

/// Finds every frame that each galaxy is on, reading headers only. Throws if two of one band cover
/// the same pixels.
Frames place_on_frames(const std::vector<ImageFile>& files, const Catalogue& catalogue,
                       const ReadOptions& options);
/// The same for frames that have kept their WCS, which they then lose.
void place_rows(Frames& frames, const Catalogue& catalogue);

/// For each frame, its plane of the band that decides a galaxy's shape, or null.
std::vector<const Plane*> first_band_of(const Frames& frames, const ReadOptions& options);

/// Reads the galaxies in `sink.rows` of the catalogue, in its order. The unusable files come before
/// its first row. Throws if no frame has a band that is wanted.
void read_cutouts(const Frames& frames, const Path& path, const Catalogue& catalogue,
                  const ReadOptions& options, const StampSink& sink);

}  // namespace vqmorph::io
