// Tables in formats that we do not read ourselves.
#pragma once

#include <string>
#include <string_view>

#include "io/files.hpp"

namespace vqmorph::io {

/// Gives a table as ECSV, or throws an Error. `format` is astropy's name for the file's.
using TableConverter = std::string (*)(const Path& path, std::string_view format);

/// For the whole process, before any table is read. The Python package gives one.
void set_table_converter(TableConverter converter);

/// The bytes themselves, unless they are in such a format. They are then converted or, with no
/// converter, refused by name.
std::string in_readable_format(const Path& path, std::string bytes);

}  // namespace vqmorph::io
