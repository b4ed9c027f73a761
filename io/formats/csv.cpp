#include "io/formats/csv.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <cmath>
#include <memory>
#include <utility>

#include "io/tables/cells.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string cell(std::int64_t value) { return std::to_string(value); }

std::string cell(double value) { return std::isnan(value) ? "" : fmt::format("{:.6g}", value); }

std::string cell(const std::string& value) { return csv_cell(value); }

std::string cell(const Column& column, Index row) {
  // Six figures would put a galaxy two arcseconds out.
  if (const auto* reals = std::get_if<Reals>(&column.values);
      reals != nullptr && (column.name == "ra" || column.name == "dec") &&
      !std::isnan((*reals)[row])) {
    return fmt::format("{:.7f}", (*reals)[row]);
  }
  return std::visit([row](const auto& cells) { return cell(cells[row]); }, column.values);
}

/// Row -1 is the header.
std::string format_rows(const Table& table, Range rows) {
  std::string text;
  for (Index row = rows.first; row < rows.last; ++row) {
    for (const Column& column : table) {
      text += row < 0 ? cell(column.name) : cell(column, row);
      text += &column == &table.back() ? '\n' : ',';
    }
  }
  return text;
}

/// Gives the text to libcsv `step` bytes at a time. After each step, and at the end, `look` sees
/// where it began and the rows so far, of which the last is unfinished and the others then go.
bool parse_in_steps(std::string_view text, char separator, std::size_t step, const auto& look) {
  // The callbacks only collect: `consume` may throw, and an exception must not cross C frames.
  using EndCell = void (*)(void*, std::size_t, void*);
  static constexpr EndCell kAddCell = [](void* bytes, std::size_t size, void* rows) {
    static_cast<Rows*>(rows)->back().emplace_back(trim({static_cast<const char*>(bytes), size}));
  };
  static constexpr EndCell kAddUnlessGap = [](void* bytes, std::size_t size, void* rows) {
    if (bytes != nullptr) {
      kAddCell(bytes, size, rows);
    }
  };
  const EndCell end_cell = separator == ' ' ? kAddUnlessGap : kAddCell;
  const auto end_row = [](int /*terminator*/, void* rows) {
    static_cast<Rows*>(rows)->emplace_back();
  };
  csv_parser parser{};
  csv_init(&parser, CSV_EMPTY_IS_NULL);
  const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
  csv_set_delim(&parser, separator);
  csv_set_space_func(&parser, [](unsigned char letter) { return static_cast<int>(letter == ' '); });

  Rows rows(1);
  const auto hand_over = [&](std::size_t first) {
    look(static_cast<Index>(first), rows);
    rows.erase(rows.begin(), rows.end() - 1);
  };
  for (std::size_t first = 0; first < text.size(); first += step) {
    csv_parse(&parser, &text[first], std::min(step, text.size() - first), end_cell, end_row, &rows);
    hand_over(first);
  }
  csv_set_opts(&parser, CSV_EMPTY_IS_NULL | CSV_STRICT | CSV_STRICT_FINI);
  const bool closed = csv_fini(&parser, end_cell, end_row, &rows) == 0;
  hand_over(text.size());
  return closed;
}

}  // namespace

bool parse_csv(std::string_view text, char separator,
               const std::function<void(const std::vector<std::string>&)>& consume) {
  return parse_in_steps(text, separator, 1U << 16U, [&](Index /*first*/, const Rows& rows) {
    std::for_each(rows.begin(), rows.end() - 1, consume);
  });
}

void locate_csv_cells(std::string_view text, char separator,
                      const std::function<void(const Texts&, std::span<const Range>)>& consume) {
  std::vector<Range> places;
  Index start = 0;
  // A byte at a time, so that each cell is seen to end at its separator.
  parse_in_steps(text, separator, 1, [&](Index at, const Rows& rows) {
    if (rows.front().size() > places.size()) {
      while (start < at && std::string_view(" \r\n").find(text[start]) != std::string_view::npos) {
        ++start;
      }
      places.push_back({std::exchange(start, at + 1), at});
    }
    if (rows.size() > 1) {
      consume(rows.front(), places);
      places.clear();
    }
  });
}

std::string csv_cell(const std::string& value, char separator) {
  std::string text = guard_formula(value);
  if (text.find_first_of(",;\"\t\r\n") == std::string::npos &&
      text.find(separator) == std::string::npos && trim(text) == text && !text.starts_with('#') &&
      (separator != ' ' || !text.empty())) {
    return text;
  }
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return quoted;
}

std::string guard_formula(const std::string& text) {
  const std::string_view visible = trim(text);
  const bool formula =
      visible.find_first_of("=+-@") == 0 && std::isnan(parse_cell(text).value_or(NAN));
  return formula ? "'" + text : text;
}

std::string unguard_formula(const std::string& text) {
  return text.substr(text.starts_with('\'') && text.find_first_of("=+-@") == 1 ? 1 : 0);
}

std::string format_csv(const Table& table, bool with_header) {
  return format_rows(table, {with_header ? -1 : 0, table.front().size()});
}

void write_csv(const Path& path, const Table& table) {
  constexpr Index kPart = 1 << 15;
  const Index rows = table.front().size();
  write_file(path, format_rows(table, Range{-1, kPart}.within(rows)));
  for (Index first = kPart; first < rows; first += kPart) {
    append_to_file(path, format_rows(table, Range{first, first + kPart}.within(rows)));
  }
}

}  // namespace vqmorph::io
