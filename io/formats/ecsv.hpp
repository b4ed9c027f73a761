#pragma once

#include <map>
#include <string>
#include <string_view>

#include "io/files.hpp"

namespace vqmorph::io {

/// The unit of each column that has one, from the YAML at the top of an ECSV file. Other text has
/// none. Throws if the YAML is damaged, or holds sky coordinates of another system than the ICRS.
std::map<std::string, std::string> ecsv_units(const Path& path, std::string_view text);

}  // namespace vqmorph::io
