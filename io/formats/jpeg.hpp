#pragma once

#include "io/formats/raster.hpp"

namespace vqmorph::io {

Raster read_jpeg(const Path& path);

}  // namespace vqmorph::io
