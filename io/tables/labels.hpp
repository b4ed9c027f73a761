#pragma once

#include <string>

#include "base/label.hpp"
#include "io/files.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

/// What a catalogue says of some galaxies, in their order.
struct LabelTable {
  /// Later columns are not read.
  static constexpr std::size_t kMaxColumns = 100;

  Labels labels;
  Table numbers;  ///< Every column of numbers but the ids, as reals.
  Texts notes{};  ///< For the user, of cells that could not be used.
};

/// Reads a table with an id column, named by `id_column` if it has none of the usual names. Throws
/// if it lists none of the galaxies.
LabelTable read_labels(const Path& path, const Ids& ids, const std::string& id_column = "");

}  // namespace vqmorph::io
