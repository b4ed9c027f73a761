#pragma once

#include "base/image.hpp"

namespace vqmorph {

/// Marks as missing the values that stand for no data where nothing else says so: sentinels such as
/// -9999, zeros far under a bright sky, and dead columns or rows of zeros.
void mask_dead_pixels(Image& image);

}  // namespace vqmorph
