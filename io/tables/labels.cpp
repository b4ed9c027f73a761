#include "io/tables/labels.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "base/error.hpp"
#include "base/memory.hpp"
#include "io/images/input_files.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/user_table.hpp"

namespace vqmorph::io {
namespace {

/// The columns that are read, with the labels' places among them.
struct Columns {
  std::vector<std::size_t> all;
  Position late;
  Position ttype;
  Position bar;
};

Columns choose_columns(const UserTable& table, std::size_t id) {
  Columns columns;
  const auto take = [&](const Texts& names) {
    const Position found = table.find(names);
    if (found) {
      columns.all.push_back(*found);
    }
    return found ? Position(columns.all.size() - 1) : found;
  };
  columns.late = take({"late"});
  columns.ttype = take({"ttype"});
  columns.bar = take({"bar", "pbar"});
  for (std::size_t i = 0; i < table.names.size() && columns.all.size() < LabelTable::kMaxColumns;
       ++i) {
    if (i != id && !table.names[i].empty() && std::ranges::count(columns.all, i) == 0) {
      columns.all.push_back(i);
    }
  }
  return columns;
}

/// NaN for the numbers that catalogues write where they have none.
double known(double value) { return value == -99 || value == -999 || value == -9999 ? NAN : value; }

Label label_of(const UserTable& table, const Columns& columns, const UserTable::Row& row) {
  if (row.ragged) {
    fail("{}: the row of {} has more or fewer cells than the header", table.path.string(),
         row.cells[0]);
  }
  const auto number = [&](Position at, auto allowed, std::string_view expected) {
    const std::optional<double> value = at ? parse_cell(row.cells[1 + *at]) : NAN;
    if (at && (!value || (!std::isnan(known(*value)) && !allowed(*value)))) {
      fail("{}: {} of {} is '{}', which is not {}", table.path.string(),
           table.names[columns.all[*at]], row.cells[0], row.cells[1 + *at], expected);
    }
    return known(value.value_or(NAN));
  };
  const double late =
      number(columns.late, [](double x) { return x == 0 || x == 1; }, "0, 1 or empty");
  const double ttype = number(columns.ttype, [](double) { return true; }, "a number");
  const double bar =
      number(columns.bar, [](double x) { return x >= 0 && x <= 1; }, "from 0 to 1, or empty");
  // Catalogues also write 99 for a type that they do not know.
  return {std::isnan(late) ? std::nullopt : std::optional(late == 1),
          std::abs(ttype) < 90 ? std::optional(ttype) : std::nullopt,
          std::isnan(bar) ? std::nullopt : std::optional(bar >= 0.5)};
}

/// Keeps the columns whose every cell is a number or empty, and not all empty.
Table numeric_columns(Table columns, const std::vector<bool>& has_text) {
  Table kept;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (!has_text[i] && !std::ranges::all_of(std::get<Reals>(columns[i].values),
                                             [](double x) { return std::isnan(x); })) {
      kept.push_back(std::move(columns[i]));
    }
  }
  return kept;
}

}  // namespace

LabelTable read_labels(const Path& path, const Ids& ids, const std::string& id_column) {
  const Texts wanted = id_names(id_column);
  const auto table = UserTable::open(
      path, [&](const Texts& names) { return find_column(names, wanted).has_value(); });
  if (!table) {
    fail("{}: no header has a column {} and another; `labels_id` names the column of ids",
         path.string(), wanted.front());
  }
  const Position id = table->find(wanted);
  const Columns columns = choose_columns(*table, id.value_or(0));
  require_memory(8 * static_cast<double>(ids.size() * columns.all.size()), path.string());
  Table numbers;
  for (const std::size_t column : columns.all) {
    numbers.push_back({table->names[column], Reals(ids.size(), NAN)});
  }
  std::unordered_map<std::string_view, std::size_t> rows(ids.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    rows[ids[i]] = i;
  }
  Labels labels(ids.size());
  std::vector<bool> has_text(numbers.size());
  std::string stranger;
  table->scan(id, columns.all, [&](const UserTable::Row& row) {
    const std::string& name = row.cells[0];
    auto found = rows.find(name);
    found = found != rows.end() ? found : rows.find(bare_id(name));
    found = found != rows.end() ? found : rows.find(stem_of(name));
    if (found == rows.end()) {
      stranger = stranger.empty() || has_lost_digits(name) ? name : stranger;
      return;
    }
    const Label label = label_of(*table, columns, row);
    if (labels[found->second].value_or(label) != label) {
      fail("{}: {} is listed twice, with different labels", path.string(), found->first);
    }
    labels[found->second] = label;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const std::optional<double> value = has_text[i] ? std::nullopt : parse_cell(row.cells[1 + i]);
      has_text[i] = !value;
      std::get<Reals>(numbers[i].values)[found->second] =
          i == columns.ttype ? label.ttype.value_or(NAN) : known(value.value_or(NAN));
    }
  });
  if (std::ranges::none_of(labels, [](const auto& label) { return label.has_value(); })) {
    fail("{}: no id matches a galaxy (it has ids like '{}'{}; the codes have ids like '{}')",
         path.string(), stranger, has_lost_digits(stranger) ? ", which has lost digits" : "",
         ids.front());
  }
  return {std::move(labels), numeric_columns(std::move(numbers), has_text)};
}

}  // namespace vqmorph::io
