#include "io/tables/table_edit.hpp"

#include <fmt/ranges.h>

#include "io/formats/csv.hpp"

namespace vqmorph::io {
namespace {

std::string_view line_ending_of(std::string_view bytes) {
  const std::size_t last = bytes.find_last_of("\r\n");
  if (last == std::string_view::npos) {
    return "\n";
  }
  return bytes.substr(0, last + 1).ends_with("\r\n") ? "\r\n" : bytes.substr(last, 1);
}

}  // namespace

std::string edited(const UserTable& table, std::string_view bytes, const ColumnEdit& edit) {
  const char separator = table.separator;
  const Index start = std::ssize(bytes) - std::ssize(table.body);
  std::string result;
  Index copied = 0;
  locate_csv_cells(table.body, separator, [&](const Texts& cells, std::span<const Range> places) {
    const bool comment = edit.id != 0 && !cells.empty() && cells.front().starts_with('#');
    const auto cell =
        edit.id < cells.size() && !comment ? edit.cell_for(cells[edit.id]) : std::nullopt;
    if (!cell) {
      return;
    }
    // A row may end before the column.
    const std::size_t lacking = edit.column + 1 - std::min(cells.size(), edit.column + 1);
    const Range place =
        lacking > 0 ? Range{places.back().last, places.back().last} : places[edit.column];
    result.append(bytes.substr(copied, start + place.first - copied))
        .append(lacking, separator)
        .append(csv_cell(*cell, separator));
    copied = start + place.last;
  });
  result += bytes.substr(copied);
  const std::string_view ending = line_ending_of(bytes);
  for (const auto& [id, cell] : edit.more_rows()) {
    Texts row(table.names.size(), csv_cell("", separator));
    row[edit.id] = csv_cell(id, separator);
    row[edit.column] = csv_cell(cell, separator);
    result += fmt::format("{}{}{}", result.ends_with('\n') || result.ends_with('\r') ? "" : ending,
                          fmt::join(row, std::string(1, separator)), ending);
  }
  return result;
}

std::string with_column(const UserTable& table, std::string_view bytes, const std::string& name) {
  const char separator = table.separator;
  const Index start = std::ssize(bytes) - std::ssize(table.body);
  std::string result;
  Index copied = 0;
  const auto add_at = [&](Index end, const std::string& cell) {
    result.append(bytes.substr(copied, end - copied)).append(1, separator);
    result += csv_cell(cell, separator);
    copied = end;
  };
  add_at(start - (table.body.data() - table.header.data()) + std::ssize(table.header), name);
  locate_csv_cells(table.body, separator, [&](const Texts& cells, std::span<const Range> places) {
    if (cells.size() == table.names.size()) {
      add_at(start + places.back().last, cells == table.names ? name : "");
    }
  });
  return result.append(bytes.substr(copied));
}

}  // namespace vqmorph::io
