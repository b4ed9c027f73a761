#pragma once

#include <span>

namespace vqmorph {

/// Turns a prepared stamp about its centre by `angle` radians, from the x axis towards the y axis,
/// interpolating bilinearly. What comes in from outside is sky: zero.
void rotate_stamp(std::span<const float> stamp, double angle, std::span<float> rotated);

}  // namespace vqmorph
