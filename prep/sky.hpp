#pragma once

#include "base/image.hpp"

namespace vqmorph {

struct Sky {
  double level = 0;
  double sigma = 0;
};

/// Marks as missing the rows and columns of zeros with which pipelines fill a cutout that runs off
/// its frame. Where zero is a common pixel value, it is data and is left alone.
void mask_zero_padding(Image& image);

/// The median and deviation of the outer eighth of the image's valid area, clipped at three sigma
/// until nothing more falls out. Throws if no pixel is valid.
Sky measure_sky(const Image& image);

}  // namespace vqmorph
