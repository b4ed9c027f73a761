#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/files.hpp"
#include "io/tables/table.hpp"

namespace vqmorph::io {

using Position = std::optional<std::size_t>;

/// The first of `wanted` that is among `names`, whatever their case, dashes, underscores and
/// spaces.
Position find_column(const Texts& names, const Texts& wanted);

/// `chosen` alone if the user named a column, and otherwise the usual names of an id.
Texts id_names(const std::string& chosen);

/// Throws if the id has lost digits.
void require_whole_id(const Path& table, const std::string& id);

/// A catalogue that someone else wrote, as text or in FITS.
class UserTable {
 public:
  struct Row {
    Texts cells;
    bool ragged = false;  ///< Its cells cannot be matched with the header's.
    /// It starts with #, or looks like a row of units. But its id may show it to be a galaxy's.
    bool doubtful = false;
  };
  using HeaderTest = std::function<bool(const Texts& names)>;

  /// Finds the first line or HDU whose names pass the test, and gives nothing if none does.
  static std::unique_ptr<UserTable> open(const Path& path, const HeaderTest& is_header);

  explicit UserTable(Path file) : path(std::move(file)) {}
  UserTable(const UserTable&) = delete;
  UserTable& operator=(const UserTable&) = delete;
  virtual ~UserTable() = default;

  /// As `find_column`, but throws if two columns have the name.
  [[nodiscard]] Position find(const Texts& wanted) const;

  /// All that are not empty, but that of this column.
  [[nodiscard]] Texts names_but(std::size_t column) const {
    Texts others = names;
    others[column].clear();
    std::erase(others, "");
    return others;
  }

  /// Gives each row's id, if there is a column of them, and then these cells.
  virtual void scan(Position id, const std::vector<std::size_t>& columns,
                    const std::function<void(const Row&)>& consume) const = 0;

  Path path;
  Index rows = 0;  ///< Of a text table, its lines.
  Texts names;
  Texts units;  ///< Empty where the file gives none.
  /// These three of a text table: its separator, its header, and the text from under that to its
  /// end.
  char separator = 0;
  std::string_view header;
  std::string_view body;
};

std::unique_ptr<UserTable> open_text_table(const Path& path, std::string bytes,
                                           const UserTable::HeaderTest& is_header);

}  // namespace vqmorph::io
