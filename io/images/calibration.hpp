// What a header says of magnitudes, the seeing and the sky.
#pragma once

#include "base/imaging.hpp"
#include "io/formats/fits_header.hpp"
#include "io/images/wcs.hpp"

namespace vqmorph::io {

/// A width that is in pixels or in arcseconds. It is 0 if unknown.
struct Width {
  double value = 0;
  bool arcseconds = false;
};

struct Calibration {
  double zero_point = NAN;   ///< AB,
  bool per_area = false;     ///< and perhaps for a square arcsecond.
  double pixel_scale = NAN;  ///< Arcseconds, for want of a WCS.
  Width seeing{};
};

/// Only from cards that can mean one thing: not from a zero point that may be Vega's, or a seeing
/// with no unit.
Calibration calibration_of(const FitsHeader& header);

/// At a pixel of the file. It is unknown if that is off the sky.
TangentPlane tangent_plane(const Wcs& wcs, PixelPoint at);

/// Sets the pixel scale, the zero point and the seeing, in that order, since each may need the
/// first.
void apply(const Calibration& calibration, Imaging& imaging);

}  // namespace vqmorph::io
