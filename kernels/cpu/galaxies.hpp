// The parts of Standardise and Measure that the host also needs of single images.
#pragma once

#include "base/findings.hpp"
#include "base/image.hpp"

namespace vqmorph::cpu {

/// As galaxy/sky.hpp and galaxy/plane.hpp describe them.
Sky border_sky(const Image& image);
double rim_level(const Image& image);
Image smoothed(const Image& image);

}  // namespace vqmorph::cpu
