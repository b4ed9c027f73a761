// Finding a catalogue's galaxies on large images.
#pragma once

#include <string>
#include <vector>

#include "io/images/fits_images.hpp"
#include "io/images/stamps.hpp"
#include "io/images/wcs.hpp"
#include "io/tables/catalogue.hpp"

namespace vqmorph::io {

struct Frame {
  Path file;
  ImageHdu hdu;
  Index plane = 0;
  double pixel_scale = 0;  ///< Arcseconds, at its centre.
};

struct Placement {
  Index frame = -1;  ///< -1 if the galaxy is on none.
  PixelPoint at{};
};

struct Frames {
  std::vector<Frame> frames;
  std::vector<Placement> placements;  ///< For each entry of the catalogue.
  std::vector<Stamp> unusable;        ///< The files that are not frames, and why.
};

/// Puts each galaxy on the frame whose edges are farthest from it, reading headers only. Throws if
/// the frames are of several bands and none is the wanted one, or if two cover the same pixels.
Frames place_on_frames(const std::vector<Path>& files, const Catalogue& catalogue,
                       const ReadOptions& options);

/// Reads the galaxies in `sink.rows` of the catalogue, in its order. The unusable files come before
/// its first row.
void read_cutouts(const Frames& frames, const Path& path, const Catalogue& catalogue,
                  const ReadOptions& options, const StampSink& sink);

}  // namespace vqmorph::io
