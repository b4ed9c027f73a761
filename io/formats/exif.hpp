#pragma once

#include <string_view>

#include "io/formats/raster.hpp"

namespace vqmorph::io {

/// The picture as a viewer shows it, which is turned or mirrored if its EXIF data say so. Those are
/// a JPEG file's bytes, or start with "Exif".
Raster upright(Raster stored, std::string_view exif);

}  // namespace vqmorph::io
