#pragma once

#include "io/formats/raster.hpp"

namespace vqmorph::io {

/// From a file's bytes, and upright. `path` is for messages.
Raster decode_jpeg(std::string_view file, const Path& path);

}  // namespace vqmorph::io
