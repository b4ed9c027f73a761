#pragma once

#include "base/image.hpp"
#include "base/random.hpp"

namespace vqmorph {

/// Adds a star of this peak and full width, in any direction from the centre. It is seen from the
/// ground, with wings, or from space, with rings. Either may have diffraction spikes.
void add_star(Image& image, double height, double fwhm, double away, Random& random);

}  // namespace vqmorph
