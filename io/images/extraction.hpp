// Finding the sources in one image, with SEP (Barbary 2016), which is SExtractor's method (Bertin &
// Arnouts 1996) as a library.
#pragma once

#include <string>

#include "base/image.hpp"
#include "io/images/wcs.hpp"

namespace vqmorph::io {

struct Extracted {
  PixelPoint peak;
  double radius;   ///< Of a circle with as many pixels as it has above the threshold.
  bool truncated;  ///< It touches the image's edge.
};

/// By rows. The pieces of a spiral are put together again. `variance` may be empty, and `file` is
/// for messages.
std::vector<Extracted> extract_sources(Image image, const Image& variance, const std::string& file);

}  // namespace vqmorph::io
