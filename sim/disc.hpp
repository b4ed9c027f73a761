#pragma once

#include "base/image.hpp"
#include "sim/galaxy.hpp"

namespace vqmorph {

/// Dims the bulge that `image` already holds by the disc's dust, and adds the disc. The image is
/// square.
void add_disc(Image& image, const Disc& disc);

}  // namespace vqmorph
