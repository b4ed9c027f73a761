#pragma once

#include <string_view>

#include "io/files.hpp"

namespace vqmorph::io {

/// Throws if these bytes are a table in a format that we do not read, and says how to convert it.
void refuse_foreign_format(const Path& path, std::string_view bytes);

}  // namespace vqmorph::io
