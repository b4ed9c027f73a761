#pragma once

#include <string>

#include "io/tables/table.hpp"

namespace vqmorph::io {

/// The first hundred rows in aligned columns, for a terminal. Empty columns are left out.
std::string format_table(const Table& table, int decimals);

}  // namespace vqmorph::io
