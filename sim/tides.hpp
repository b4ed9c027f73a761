#pragma once

#include "base/image.hpp"
#include "sim/galaxy.hpp"

namespace vqmorph {

/// Distorts the square image of one galaxy, whose size and place are `body`'s, and adds its debris.
void apply_tides(Image& image, const Tides& tides, const Sersic& body);

}  // namespace vqmorph
