// The parts of Standardise and Measure that the host also needs of single images.
#pragma once

#include "base/findings.hpp"
#include "base/imaging.hpp"
#include "base/psf.hpp"

namespace vqmorph::cpu {

/// As galaxy/sky.hpp and galaxy/plane.hpp describe them.
Sky border_sky(const Image& image);
double rim_level(const Image& image);
Image smoothed(const Image& image);

/// The star's pixels must be finite, with a sum above 0.
Psf fit_gaussians(const PsfImage& star);

/// The profile and the sky that Measure fitted, behind the PSF that it was given.
Image sersic_image(const Structure& s, const Psf& psf, Index height, Index width);

}  // namespace vqmorph::cpu
