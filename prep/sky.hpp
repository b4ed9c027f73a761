#pragma once

#include "kernels/cpu/galaxies.hpp"
#include "prep/missing.hpp"

namespace vqmorph {

/// The median and deviation of the outer eighth of the image's valid area, clipped at three sigma
/// until nothing more falls out. Where a galaxy fills that too, its faintest part and the noise
/// between pixels. Throws if no pixel is valid.
inline Sky measure_sky(const Image& image) {
  valid_box(image);
  return cpu::border_sky(image);
}

}  // namespace vqmorph
