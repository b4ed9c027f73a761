// CSV, TSV, ECSV and columns between spaces.
#include <algorithm>

#include "base/error.hpp"
#include "io/formats/csv.hpp"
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

/// From an ECSV file's lines of the form: # - {name: ra, unit: deg, ...}
std::string ecsv_unit(std::string_view preamble, const std::string& name) {
  const std::size_t entry = preamble.find("{name: " + name + ", unit: ");
  if (entry == std::string_view::npos) {
    return "";
  }
  const std::string_view rest = preamble.substr(entry + name.size() + 15);
  return std::string(trim(rest.substr(0, rest.find_first_of(",}")), " '\""));
}

class TextUserTable final : public UserTable {
 public:
  TextUserTable(const Path& file, std::string bytes) : UserTable(file), bytes_(std::move(bytes)) {}

  /// The first line that passes, which leaves out titles and comments and settles the separator.
  bool find_header(const HeaderTest& is_header) {
    const std::string_view text = as_text(path, bytes_);
    body_ = text;
    for (int count = 0; count < kMaxTitleLines && !body_.empty(); ++count) {
      std::string_view line = take_line(body_);
      const bool comment = line.starts_with('#');
      line.remove_prefix(std::min(line.find_first_not_of("# "), line.size()));
      for (const char separator : {',', ';', '\t', '|', ' '}) {
        names = cells_of(line.substr(0, kLongestHeader), separator);
        if (names.size() > 1 && is_header(names) && !is_title(is_header, separator, comment)) {
          separator_ = separator;
          rows = std::max(std::ranges::count(body_, '\n'), std::ranges::count(body_, '\r'));
          for (const std::string& name : names) {
            units.push_back(ecsv_unit(text.substr(0, text.size() - body_.size()), name));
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
    const bool closed = parse_csv(body_, separator_, [&](const Texts& cells) {
      // Tables that were joined end to end repeat the header.
      if (is_blank(cells) || is_comment(cells) || cells == names) {
        return;
      }
      const auto cell = [&](std::size_t i) { return i < cells.size() ? cells[i] : ""; };
      row.cells[0] = id ? cell(*id) : "";
      std::ranges::transform(columns, row.cells.begin() + 1, cell);
      // Between spaces, there is no telling which cell a short row lacks.
      row.ragged = separator_ == ' '
                       ? cells.size() != names.size()
                       : std::any_of(cells.begin() + std::min(std::ssize(cells), std::ssize(names)),
                                     cells.end(), [](const std::string& c) { return !c.empty(); });
      consume(row);
    });
    if (!closed) {
      fail("{}: a quotation mark is never closed", path.string());
    }
  }

 private:
  /// A sentence or a comment can hold the columns' names, but the rows under it do not fit it.
  [[nodiscard]] bool is_title(const HeaderTest& is_header, char separator, bool comment) const {
    const Texts next = next_row(body_, separator);
    const bool loose = comment || separator == ' ';
    return !next.empty() && (is_header(next) || (loose && next.size() != names.size()));
  }

  /// An id may start with # too.
  [[nodiscard]] bool is_comment(const Texts& cells) const {
    const std::string& first = cells.front();
    return first.starts_with('#') &&
           (cells.size() != names.size() || first.size() == 1 || first[1] == ' ');
  }

  std::string bytes_;
  std::string_view body_;
  char separator_ = ',';
};

}  // namespace

std::unique_ptr<UserTable> open_text_table(const Path& path, std::string bytes,
                                           const UserTable::HeaderTest& is_header) {
  auto table = std::make_unique<TextUserTable>(path, std::move(bytes));
  return table->find_header(is_header) ? std::move(table) : nullptr;
}

}  // namespace vqmorph::io
