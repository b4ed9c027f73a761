#pragma once

#include "base/findings.hpp"
#include "base/imaging.hpp"

namespace vqmorph {

/// Takes a structure from the pixels of a binned image to those of its file, and adds what the
/// calibration allows: magnitudes, arcseconds, and the place and the angle on the sky. `scale` is
/// the file's pixels in the side of one of the image's, and `flux_unit` its units in one of those.
void calibrate(Structure& s, const Imaging& imaging, double scale, double flux_unit);

}  // namespace vqmorph
