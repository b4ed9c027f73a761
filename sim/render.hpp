#pragma once

#include "base/image.hpp"
#include "sim/galaxy.hpp"

namespace vqmorph {

/// The galaxy's flux in each pixel of a square image, with no seeing and no noise.
Image render(const Galaxy& galaxy, Index size);

}  // namespace vqmorph
