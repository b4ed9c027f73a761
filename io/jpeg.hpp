#pragma once

#include "io/raster.hpp"

namespace vqmorph::io {

Raster read_jpeg(const Path& path);

}  // namespace vqmorph::io
