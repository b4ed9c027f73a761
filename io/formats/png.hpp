#pragma once

#include "base/picture.hpp"
#include "io/formats/raster.hpp"

namespace vqmorph::io {

Raster read_png(const Path& path);

/// The bytes of a PNG file.
std::string encode_png(const Picture& picture);

inline void write_png(const Path& path, const Picture& picture) {
  write_file(path, encode_png(picture));
}

}  // namespace vqmorph::io
