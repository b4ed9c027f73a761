// CSV, TSV, ECSV and columns between spaces.
#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "io/formats/csv.hpp"
#include "io/formats/ecsv.hpp"
#include "io/tables/cells.hpp"
#include "io/tables/thousands.hpp"
#include "io/tables/user_table.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

constexpr int kMaxTitleLines = 10'000;
constexpr std::size_t kLongestHeader = 1U << 20U;

Texts cells_of(std::string_view line, char separator) {
  Texts cells;
  parse_csv(line, separator, [&](const Texts& row) { cells = row; });
  return cells;
}

/// An empty row, or a line that is drawn under the header.
bool is_blank(const Texts& cells) {
  return std::ranges::all_of(cells, [](const std::string& cell) {
    return cell.find_first_not_of("-=") == std::string::npos;
  });
}

Texts next_row(std::string_view text, char separator) {
  while (!text.empty()) {
    const std::string_view line = take_line(text);
    if (Texts cells = cells_of(line, separator); !line.starts_with('#') && !is_blank(cells)) {
      return cells;
    }
  }
  return {};
}

/// The next line that is not empty.
std::string_view take_full_line(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of("\r\n"), text.size()));
  return take_line(text);
}

/// What stands for a ditto mark. No text has it.
constexpr std::string_view kDitto{"\0", 1};

/// A ditto mark is a quotation mark alone in its cell. This hides each, so that it opens nothing.
void hide_dittos(std::span<char> bytes, char separator, std::size_t columns) {
  for (std::string_view text(bytes.data(), bytes.size()); !text.empty();) {
    const std::size_t start = bytes.size() - text.size();
    const std::string_view line = take_line(text);
    std::vector<std::size_t> marks;
    std::size_t count = 0;
    for (std::size_t at = 0; at <= line.size();) {
      const std::string_view cell = line.substr(at, line.find(separator, at) - at);
      if (trim(cell) == "\"") {
        marks.push_back(start + at + cell.find('"'));
      }
      count += separator != ' ' || !trim(cell).empty() ? 1 : 0;
      at += cell.size() + 1;
    }
    for (const std::size_t mark : marks) {
      bytes[mark] = count <= columns ? kDitto.front() : '"';
    }
  }
}

class TextUserTable final : public UserTable {
 public:
  TextUserTable(const Path& file, std::string bytes) : UserTable(file), bytes_(std::move(bytes)) {}

  /// The first line that passes, which leaves out titles and comments and settles the separator.
  bool find_header(const HeaderTest& is_header) {
    const std::string_view text = as_text(path, bytes_);
    body = text;
    for (int count = 0; count < kMaxTitleLines && !body.empty(); ++count) {
      std::string_view line = take_line(body);
      const bool comment = line.starts_with('#');
      line.remove_prefix(std::min(line.find_first_not_of("# "), line.size()));
      for (const char candidate : {',', ';', '\t', '|', ' '}) {
        separator = candidate;
        names = cells_of(line.substr(0, kLongestHeader), separator);
        if (names.size() > 1 && is_header(names) && !is_title(is_header, comment)) {
          header = line;
          rows = std::max(std::ranges::count(body, '\n'), std::ranges::count(body, '\r'));
          auto given = ecsv_units(path, text);
          for (const std::string& name : names) {
            units.push_back(given[name]);
          }
          take_row_of_units();
          if (body.find('"') != std::string_view::npos) {
            hide_dittos(std::span(bytes_).last(body.size()), separator, names.size());
          }
          return true;
        }
      }
    }
    return false;
  }

  void scan(Position id, const std::vector<std::size_t>& columns,
            const std::function<void(const Row&)>& consume) const override {
    Row row{Texts(1 + columns.size())};
    std::optional<DecimalMarks> known;
    const std::function marks = [&] { return known ? *known : known.emplace(decimal_marks(id)); };
    // Most tables have only points, and are spared a look at each number.
    const bool may_be_grouped =
        body.find(separator == ',' ? '"' : ',') != std::string_view::npos || separator == ';';
    const bool hashes_are_ids = id == 0 && next_row(body, separator).empty();
    for_each_row([&](const Texts& cells) {
      const bool commented = cells.front().starts_with('#') && !hashes_are_ids;
      if (commented && id != 0) {
        return;
      }
      row.doubtful = commented || cells == unruled_units_;
      const auto cell = [&](std::size_t i) -> std::string {
        if (i >= cells.size()) {
          return "";
        }
        return cells[i] == kDitto ? "\"" : cells[i];
      };
      row.cells[0] = id ? cell(*id) : "";
      std::ranges::transform(columns, row.cells.begin() + 1, cell);
      for (std::string& number :
           std::span(row.cells).subspan(may_be_grouped ? 1 : row.cells.size())) {
        const std::optional<std::string> bare = without_thousands(number, marks);
        if (!bare) {
          fail("{}: is the comma in {} a decimal mark? Save numbers with a point, and no comma",
               path.string(), number);
        }
        number = *bare;
      }
      // Between spaces, there is no telling which cell a short row lacks.
      row.ragged = separator == ' '
                       ? cells.size() != names.size()
                       : std::any_of(cells.begin() + std::min(std::ssize(cells), std::ssize(names)),
                                     cells.end(), [](const std::string& c) { return !c.empty(); });
      consume(row);
    });
  }

 private:
  void for_each_row(const std::function<void(const Texts&)>& consume) const {
    const bool closed = parse_csv(body, separator, [&](const Texts& cells) {
      std::ranges::for_each(cells, [&](const std::string& cell) { require_no_row_in(cell); });
      // Tables that were joined end to end repeat the header.
      if (!is_blank(cells) && !is_comment(cells) && cells != names) {
        consume(cells);
      }
    });
    if (!closed) {
      fail("{}: a quotation mark is never closed", path.string());
    }
  }

  /// A cell may have several lines. But if one is a whole row, two stray marks have enclosed it.
  void require_no_row_in(std::string_view cell) const {
    const std::string_view start = take_line(cell);
    while (!cell.empty()) {
      if (const Texts cells = cells_of(take_line(cell), separator);
          cells.size() == names.size() && std::ranges::any_of(cells, is_number)) {
        fail("{}: the quotation mark before '{}' encloses whole rows; close it or remove it",
             path.string(), start.substr(0, 40));
      }
    }
  }

  /// VizieR and astropy put the units on a line of their own, under the names.
  void take_row_of_units() {
    std::string_view rest = body;
    const std::string_view line = take_full_line(rest);
    std::string_view after = rest;
    const std::string_view rule = take_full_line(after);
    const bool ruled =
        rule.find('-') != std::string_view::npos && is_blank(cells_of(rule, separator));
    Texts cells = cells_of(line.substr(line.starts_with('#') ? 1 : 0), separator);
    if (ruled && separator == ' ') {  // Only the rule tells which columns have no unit.
      cells.clear();
      for (std::size_t at = rule.find('-'); at != std::string_view::npos;) {
        const std::size_t end = rule.find(' ', at);
        cells.emplace_back(trim(line.substr(std::min(at, line.size()), end - at)));
        at = rule.find('-', end);
      }
    }
    const auto is_angle = [](const std::string& cell) { return degrees_in(cell) && cell != "h"; };
    if (cells.size() == names.size() && !is_blank(cells) &&
        std::ranges::none_of(cells, is_number) && (ruled || std::ranges::any_of(cells, is_angle))) {
      units = cells;
      if (ruled || line.starts_with('#')) {
        body = rest;
      } else {
        unruled_units_ = std::move(cells);
      }
    }
  }

  [[nodiscard]] DecimalMarks decimal_marks(Position id) const {
    DecimalMarks marks;
    bool any_point = false;
    for_each_row([&](const Texts& cells) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        marks.include(i == id ? "" : cells[i]);
        any_point = any_point ||
                    (i != id && cells[i].find('.') != std::string::npos && is_number(cells[i]));
      }
    });
    // Semicolons divide the cells where commas are taken by the numbers.
    marks.comma = marks.comma || (separator == ';' && !any_point);
    return marks;
  }

  /// A sentence or a comment can hold the columns' names, but the rows under it do not fit it.
  [[nodiscard]] bool is_title(const HeaderTest& is_header, bool comment) const {
    const Texts next = next_row(body, separator);
    std::string_view rest = body;
    take_full_line(rest);  // It may hold units.
    const Texts rule = cells_of(take_full_line(rest), separator);
    const bool ruled = is_blank(rule) && rule.size() == names.size();
    const bool loose = comment || (separator == ' ' && !ruled);
    return !next.empty() && (is_header(next) || (loose && next.size() != names.size()));
  }

  /// An id may start with # too.
  [[nodiscard]] bool is_comment(const Texts& cells) const {
    const std::string& first = cells.front();
    return first.starts_with('#') &&
           (cells.size() != names.size() || first.size() == 1 || first[1] == ' ');
  }

  std::string bytes_;
  Texts unruled_units_;  ///< A row that stays in the body, since it may be a galaxy's after all.
};

}  // namespace

std::unique_ptr<UserTable> open_text_table(const Path& path, std::string bytes,
                                           const UserTable::HeaderTest& is_header) {
  auto table = std::make_unique<TextUserTable>(path, std::move(bytes));
  return table->find_header(is_header) ? std::move(table) : nullptr;
}

}  // namespace vqmorph::io
