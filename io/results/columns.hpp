#pragma once

#include <string>

#include "io/formats/fits_file.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

/// Gives those of our columns that are in the current table their units and descriptions, both as
/// TOPCAT reads them and as astropy does.
void describe_columns(const FitsFile& file, const Texts& names);

}  // namespace vqmorph::io
