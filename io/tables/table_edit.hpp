// Changing some cells of a user's text table, and no other byte.
#pragma once

#include "io/tables/user_table.hpp"

namespace vqmorph::io {

/// New text for one column.
struct ColumnEdit {
  std::size_t id = 0;  ///< These two are places in the header.
  std::size_t column = 0;
  /// Sees the id of each row, and gives its new cell, or nothing to leave it.
  std::function<std::optional<std::string>(const std::string&)> cell_for;
  /// Called last. Gives the id and the cell of each row to add.
  std::function<std::vector<std::pair<std::string, std::string>>()> more_rows;
};

/// `table` was opened from `bytes`. New rows get the file's own separator and line ending.
std::string edited(const UserTable& table, std::string_view bytes, const ColumnEdit& edit);

/// Likewise, with a last column of this name whose cells are empty.
std::string with_column(const UserTable& table, std::string_view bytes, const std::string& name);

}  // namespace vqmorph::io
