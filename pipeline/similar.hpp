#pragma once

#include <string>

#include "io/files.hpp"
#include "io/tables/table.hpp"

namespace vqmorph {

/// The `count` other galaxies of a codes file that are nearest to one, nearest first: their id,
/// distance and mismatches. It reads the file a part at a time.
io::Table find_similar(const io::Path& codes, const std::string& id, Index count);

}  // namespace vqmorph
