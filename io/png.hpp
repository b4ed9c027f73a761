#pragma once

#include "base/picture.hpp"
#include "io/files.hpp"

namespace vqmorph::io {

void write_png(const Path& path, const Picture& picture);

}  // namespace vqmorph::io
