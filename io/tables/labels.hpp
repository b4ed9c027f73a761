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
  Texts notes{};  ///< For the user, of cells that could not be used.
  /// The columns of words, and those of a few whole numbers, which are in `numbers` too.
  std::vector<Categories> categories{};
};

/// Reads a table with an id column, named by `id_column` if it has none of the usual names. Throws
/// if it lists none of the galaxies.
LabelTable read_labels(const Path& path, const Ids& ids, const std::string& id_column = "");

/// One column of such a table, as labels to spread. By default it is `label`, or the only one
/// beside the ids. `notes` gains what the user should know.
Categories read_categories(const Path& path, const Ids& ids, const std::string& column,
                           const std::string& id_column, Texts& notes);

/// Finds the galaxy that a cell of a user's table names, however its id was saved.
class IdMatcher {
 public:
  /// They must outlive it.
  explicit IdMatcher(const Ids& ids);

  /// Throws if it names none, and has lost digits. A comment may not be an id at all.
  [[nodiscard]] std::optional<std::size_t> find(const Path& table, const std::string& cell,
                                                bool comment = false) const;

 private:
  std::unordered_map<std::string_view, std::size_t> rows_;
};

}  // namespace vqmorph::io
