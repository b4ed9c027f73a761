#pragma once

#include <span>

#include "base/image.hpp"
#include "base/stamp_shape.hpp"

namespace vqmorph {

/// Turns a prepared stamp about its centre by `angle` radians, from the x axis towards the y axis,
/// interpolating bilinearly. What comes in from outside is sky: zero.
void rotate_stamp(std::span<const float> stamp, double angle, StampSpan rotated);

/// The same for an image as it was observed. What comes in from outside is missing.
Image rotate_image(const Image& image, double angle);

}  // namespace vqmorph
