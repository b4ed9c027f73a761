#pragma once

#include <string>

#include "io/formats/fits_file.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

struct ColumnDescription {
  std::string_view name;
  std::string_view unit;
  std::string_view text;  ///< At most 50 bytes, with no colon, so that its YAML is one plain card.
};

/// Empty unless it is one of our columns.
ColumnDescription describe_column(std::string_view name);

/// Gives those of our columns that are in the current table their units and descriptions, both as
/// TOPCAT reads them and as astropy does.
void describe_columns(const FitsFile& file, const Texts& names);

}  // namespace vqmorph::io
