#pragma once

#include <string>

#include "base/label.hpp"
#include "io/files.hpp"
#include "io/tables/categories.hpp"

namespace vqmorph::io {

/// What a catalogue says of some galaxies, in their order.
struct LabelTable {
  /// Later columns are not read.
  static constexpr std::size_t kMaxColumns = 100;

  Labels labels;
  Table numbers;  ///< Every column of numbers but the ids, as reals.
  Texts notes{};  ///< Warnings, of rows and cells that could not be used.
  /// The columns of words, and those of a few whole numbers, which are in `numbers` too.
  std::vector<Categories> categories{};
};

/// Reads a table with an id column, named by `id_column` if it has none of the usual names. Throws
/// if it lists none of the galaxies. Given the checksums of their images, it leaves out the rows
/// that a column image_crc or the explorer's journal shows to be of other images.
LabelTable read_labels(const Path& path, const Ids& ids, const std::string& id_column = "",
                       std::span<const std::int64_t> image_crcs = {});

/// One column of such a table, as labels to spread. By default it is `label`, or the only one
/// beside the ids. `notes` gains the warnings.
Categories read_categories(const Path& path, const Ids& ids, const std::string& column,
                           const std::string& id_column, Texts& notes,
                           std::span<const std::int64_t> image_crcs = {});

/// Any one column of such a table, as reals if it is mostly numbers, and otherwise as text. A
/// galaxy that it does not list has an empty cell.
Column read_column(const Path& path, const Ids& ids, const std::string& column,
                   const std::string& id_column, Texts& notes);

/// The names of such a table's columns, but for its ids.
Texts column_names(const Path& path);

/// A warning that so many rows of a table name none of the galaxies, with the `first` one's id.
std::string describe_strangers(const Path& path, Index count, const std::string& first,
                               const Ids& ids);

}  // namespace vqmorph::io
