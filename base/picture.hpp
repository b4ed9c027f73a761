#pragma once

#include <cstdint>
#include <vector>

#include "base/index.hpp"

namespace vqmorph {

/// Grey levels, or red, green and blue, from the top row down.
struct Picture {
  Index height = 0;
  Index width = 0;
  std::vector<std::uint8_t> pixels;
  Index channels = 1;
};

}  // namespace vqmorph
