#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/index.hpp"
#include "io/tables/ids.hpp"

namespace vqmorph::io {

using Integers = std::vector<std::int64_t>;
using Reals = std::vector<double>;  ///< NaN is an empty cell.
using Texts = std::vector<std::string>;

/// For C libraries, whose prototypes often lack const.
inline std::vector<char*> c_strings(std::span<const std::string> texts) {
  std::vector<char*> pointers;
  pointers.reserve(texts.size());
  for (const std::string& text : texts) {
    pointers.push_back(const_cast<char*>(text.c_str()));
  }
  return pointers;
}

struct Column {
  std::string name;
  std::variant<Integers, Reals, Texts> values;

  [[nodiscard]] Index size() const {
    return std::visit([](const auto& cells) { return std::ssize(cells); }, values);
  }

  /// `more` is of the same type.
  void append(const Column& more) {
    std::visit(
        [&]<class Cells>(Cells& cells) {
          const auto& added = std::get<Cells>(more.values);
          cells.insert(cells.end(), added.begin(), added.end());
        },
        values);
  }
};

/// Columns of one length.
using Table = std::vector<Column>;

/// Null unless the table has a column of this name and type.
template <class Cells>
const Cells* find_cells(const Table& table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Column::name);
  return found == table.end() ? nullptr : std::get_if<Cells>(&found->values);
}

inline Table side_by_side(Table left, const Table& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

inline Table select_rows(const Table& table, std::span<const Index> rows) {
  Table chosen;
  for (const Column& column : table) {
    std::visit(
        [&]<class Cells>(const Cells& cells) {
          Cells kept;
          for (const Index row : rows) {
            kept.push_back(cells[row]);
          }
          chosen.push_back({column.name, std::move(kept)});
        },
        column.values);
  }
  return chosen;
}

/// Those of these names that it has, in this order.
inline Table select_columns(const Table& table, const Texts& names) {
  Table chosen;
  for (const std::string& name : names) {
    if (const auto found = std::ranges::find(table, name, &Column::name); found != table.end()) {
      chosen.push_back(*found);
    }
  }
  return chosen;
}

/// How ids are stored: as 64-bit integers if that loses nothing, and otherwise as text.
struct IdKind {
  bool integers = true;
  std::size_t longest = 1;

  void include(const Ids& ids) {
    integers = integers && as_integers(ids);
    for (const std::string& id : ids) {
      longest = std::max(longest, id.size());
    }
  }

  /// For ids that have been included.
  [[nodiscard]] Column column(const Ids& ids) const {
    if (auto numbers = integers ? as_integers(ids) : std::nullopt) {
      return {"id", std::move(*numbers)};
    }
    return {"id", ids};
  }
};

inline Column id_column(const Ids& ids) { return IdKind().column(ids); }

/// 1, 2 and so on.
inline Column counting_column(std::string name, Index rows) {
  Integers numbers(rows);
  std::iota(numbers.begin(), numbers.end(), 1);
  return {std::move(name), std::move(numbers)};
}

/// Builds a column from one property of each row.
template <class Cells>
Column column_of(std::string name, const auto& rows, auto property) {
  Cells cells;
  cells.reserve(std::size(rows));
  for (const auto& row : rows) {
    cells.push_back(static_cast<Cells::value_type>(std::invoke(property, row)));
  }
  return {std::move(name), std::move(cells)};
}

}  // namespace vqmorph::io
