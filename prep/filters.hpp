#pragma once

#include <span>

#include "base/image.hpp"

namespace vqmorph {

/// A missing pixel's stand-in is the mean of its valid neighbours, or failing those `otherwise`,
/// which is also the value outside the image.
double pixel_or_neighbours(const Image& image, Index y, Index x, double otherwise);

/// By an odd number of taps, down and then across. Outside the image is zero.
Image filtered(const Image& image, std::span<const float> taps);

/// By the 5x5 binomial kernel, whose sigma is one pixel.
Image smoothed(const Image& image);

/// Each new pixel is the mean of the valid light over its area or, if it is smaller than an old
/// one, is interpolated between them. One with no valid light is missing.
Image resized(const Image& image, Index height, Index width);

/// By the Catmull-Rom spline, which blurs less than a bilinear. Outside the image is zero.
float interpolate(const Image& image, double y, double x);

}  // namespace vqmorph
