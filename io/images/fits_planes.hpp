// Reading the pixels of FITS images as flux.
#pragma once

#include <map>
#include <mutex>

#include "io/images/fits_images.hpp"
#include "io/images/stamps.hpp"
#include "io/images/tile_cache.hpp"
#include "io/images/unpacked_frames.hpp"

namespace vqmorph::io {

/// What is kept of frames from one cutout to the next.
struct FrameCaches {
  UnpackedFrames unpacked;
  TileCache tiles;
  std::mutex mutex;  ///< Of the PSFs, which are by file, HDU, plane and the field's first pixel.
  std::map<std::tuple<std::string, int, Index, Index>, std::shared_ptr<const PsfImage>> psfs;
};

/// Equal parts of an axis of a frame, each small enough to hold in memory and to have one PSF.
std::vector<Range> fields_along(Index length);

/// Keeps open the files that it has read, since a galaxy's bands and masks may be in several.
class PlaneReader {
 public:
  PlaneReader() = default;
  /// For the files of a frame. It is `crowded` if the cutouts in hand have over half as many
  /// pixels.
  PlaneReader(FrameCaches& caches, bool wanted_later, bool crowded)
      : caches_(&caches), wanted_later_(wanted_later), crowded_(crowded) {}
  PlaneReader(const PlaneReader&) = delete;
  PlaneReader& operator=(const PlaneReader&) = delete;
  ~PlaneReader();

  const FitsFile& open(const std::string& path);
  const FitsFile& open(const ImageFile& file);

  /// Throws a BadFile if the image has one that cannot be used.
  const std::optional<Wcs>& wcs_of(const ImageHdu& hdu);

  /// A stamp of this window, with no id and no WCS. What is bad, or lies outside, is missing.
  Stamp read(const Plane& plane, Range rows, Range columns);

  /// From the stars of the field that holds this point of a frame. It is null if they are too few.
  std::shared_ptr<const PsfImage> psf_near(const Plane& plane, PixelPoint at);

 private:
  std::shared_ptr<const PsfImage> psf_in(const Plane::Star& star);

  /// With its scalings undone. The window must be inside the image.
  template <class T>
  std::vector<T> window(const ImageHdu& hdu, Index plane, Range rows, Range columns);

  FrameCaches* caches_ = nullptr;
  bool wanted_later_ = false;
  bool crowded_ = false;
  std::map<std::string, Index> numbers_;  ///< Of the files, in the cache of tiles.
  std::map<std::string, FitsFile> files_;
  std::map<std::pair<std::string, int>, std::optional<Wcs>> systems_;
  std::tuple<std::string, int, Index> last_star_;
  std::shared_ptr<const PsfImage> last_psf_;
};

}  // namespace vqmorph::io
