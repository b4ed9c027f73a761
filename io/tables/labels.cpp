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

/// The cells of a column that are neither numbers nor empty.
struct Strays {
  Index count = 0;
  std::string first;
};

/// Keeps the columns that are mostly numbers, and notes what that loses.
void keep_numeric(Table columns, const std::vector<Strays>& strays, LabelTable& kept) {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Index numbers = std::ranges::count_if(std::get<Reals>(columns[i].values),
                                                [](double x) { return !std::isnan(x); });
    const auto& [count, first] = strays[i];
    if (numbers > 0 && count > 0) {
      kept.notes.push_back(fmt::format(
          "{} of the labels' cells in {} are not numbers, such as '{}', so {}", count,
          columns[i].name, first, numbers >= count ? "they count as unknown" : "it is left out"));
    }
    if (numbers > 0 && numbers >= count) {
      kept.numbers.push_back(std::move(columns[i]));
    }
  }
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
  std::vector<Strays> strays(numbers.size());
  std::string stranger;
  table->scan(id, columns.all, [&](const UserTable::Row& row) {
    const std::string& name = row.cells[0];
    auto found = rows.find(name);
    if (found == rows.end() && !row.commented) {
      require_whole_id(path, name);
      found = rows.find(bare_id(name));
      found = found != rows.end() ? found : rows.find(stem_of(name));
    }
    if (found == rows.end()) {
      stranger = stranger.empty() ? name : stranger;
      return;
    }
    const Label label = label_of(*table, columns, row);
    if (labels[found->second].value_or(label) != label) {
      fail("{}: {} is listed twice, with different labels", path.string(), found->first);
    }
    labels[found->second] = label;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const std::optional<double> value = parse_cell(row.cells[1 + i]);
      if (!value && strays[i].count++ == 0) {
        strays[i].first = row.cells[1 + i];
      }
      std::get<Reals>(numbers[i].values)[found->second] =
          i == columns.ttype ? label.ttype.value_or(NAN) : known(value.value_or(NAN));
    }
  });
  if (std::ranges::none_of(labels, [](const auto& label) { return label.has_value(); })) {
    fail("{}: no id matches a galaxy (it has ids like '{}'; the codes have ids like '{}')",
         path.string(), stranger, ids.front());
  }
  LabelTable result{std::move(labels), {}};
  keep_numeric(std::move(numbers), strays, result);
  return result;
}

}  // namespace vqmorph::io
