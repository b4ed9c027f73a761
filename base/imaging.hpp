// All that is known of how a galaxy's image was taken. Readers fill it in, and it travels whole.
#pragma once

#include <memory>

#include "base/image.hpp"

namespace vqmorph {

/// The image of a star.
struct PsfImage {
  Image image;
  double sampling = 1;  ///< The side of its pixels, in the galaxy's.
  double doubt = 0;     ///< As in Psf.
};

/// The plane that touches the sky at one pixel of a file. Over a galaxy, any WCS is no more.
struct TangentPlane {
  double x = NAN;
  double y = NAN;
  double ra = NAN;  ///< These two in degrees.
  double dec = NAN;
  double east_by_x = NAN;  ///< These four in arcseconds a pixel.
  double east_by_y = NAN;
  double north_by_x = NAN;
  double north_by_y = NAN;
};

struct Imaging {
  std::shared_ptr<const PsfImage> psf{};
  double seeing = 0;         ///< The FWHM in pixels, for want of a PSF's image; 0 if unknown.
  Image variance{};          ///< Of each pixel, in any unit; empty if unknown.
  double zero_point = NAN;   ///< The AB magnitude of one of the file's units.
  double pixel_scale = NAN;  ///< Arcseconds.
  TangentPlane sky{};
  Index left = 0;  ///< These two are where the image starts in its file.
  Index top = 0;

  /// Follows the image, when that is cropped.
  void crop(Index down, Index across, Index height, Index width) {
    top += down;
    left += across;
    if (!variance.pixels.empty()) {
      variance = vqmorph::crop(std::move(variance), down, across, height, width);
    }
  }
};

}  // namespace vqmorph
