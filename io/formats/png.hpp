#pragma once

#include "base/picture.hpp"
#include "io/formats/raster.hpp"

namespace vqmorph::io {

/// From a file's bytes, and upright. `path` is for messages.
Raster decode_png(std::string_view file, const Path& path);

/// The bytes of a PNG file.
/// `quickly` takes a fraction of the time, and a third more room.
std::string encode_png(const Picture& picture, bool quickly = false);

inline void write_png(const Path& path, const Picture& picture) {
  write_file(path, encode_png(picture, true));
}

}  // namespace vqmorph::io
