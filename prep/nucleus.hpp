#pragma once

#include "base/image.hpp"

namespace vqmorph {

struct Pixel {
  Index y;
  Index x;
};

/// The brightest point of the galaxy that an image is centred on.
struct Nucleus : Pixel {
  bool off_centre = false;
};

/// `smooth` is the image less its sky, blurred.
Nucleus find_nucleus(const Image& smooth);

}  // namespace vqmorph
