#pragma once

#include "base/image.hpp"

namespace vqmorph {

/// A missing pixel's stand-in is the mean of its valid neighbours, or failing those `otherwise`,
/// which is also the value outside the image.
double pixel_or_neighbours(const Image& image, Index y, Index x, double otherwise);

/// Each new pixel is the mean of the valid light over its area or, if it is smaller than an old
/// one, is interpolated between them. One with no valid light is missing.
Image resized(const Image& image, Index height, Index width);

/// The same onto a square with the same centre, whose pixels are `step` of the old ones wide.
Image rescaled(const Image& image, double step, Index side);

}  // namespace vqmorph
