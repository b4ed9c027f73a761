#pragma once

#include "base/image.hpp"

namespace vqmorph {

struct Sky {
  double level = 0;
  double sigma = 0;
};

/// The median and deviation of the outer eighth of the image's valid area, clipped at three sigma
/// until nothing more falls out. Where a galaxy fills that too, its faintest part and the noise
/// between pixels. Throws if no pixel is valid.
Sky measure_sky(const Image& image);

}  // namespace vqmorph
