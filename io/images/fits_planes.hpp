// Reading the pixels of FITS images as flux.
#pragma once

#include <map>

#include "io/images/fits_images.hpp"
#include "io/images/stamps.hpp"
#include "io/images/unpacked_frames.hpp"

namespace vqmorph::io {

/// Keeps open the files that it has read, since a galaxy's bands and masks may be in several.
class PlaneReader {
 public:
  PlaneReader() = default;
  PlaneReader(UnpackedFrames& unpacked, bool wanted_later)
      : unpacked_(&unpacked), wanted_later_(wanted_later) {}

  const FitsFile& open(const std::string& path);

  /// Throws a BadFile if the image has one that cannot be used.
  const std::optional<Wcs>& wcs_of(const ImageHdu& hdu);

  /// A stamp of this window, with no id and no WCS. What is bad, or lies outside, is missing.
  Stamp read(const Plane& plane, Range rows, Range columns);

 private:
  UnpackedFrames* unpacked_ = nullptr;
  bool wanted_later_ = false;
  std::map<std::string, FitsFile> files_;
  std::map<std::pair<std::string, int>, std::optional<Wcs>> systems_;
};

}  // namespace vqmorph::io
