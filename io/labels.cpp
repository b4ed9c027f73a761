#include "io/labels.hpp"

#include <cmath>
#include <unordered_map>

#include "base/error.hpp"
#include "io/csv.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

using Cells = std::vector<std::string>;
using Position = std::optional<std::size_t>;

struct Header {
  char separator = ',';
  Cells names;
  std::size_t id = 0;
  Position late;
  Position ttype;
  Position bar;
  std::string_view body;  ///< The text after it.
};

/// So that "T-Type" and "t_type" are "ttype".
std::string letters_of(const std::string& name) {
  std::string letters = lower(name);
  std::erase_if(letters,
                [](char letter) { return letter == '_' || letter == '-' || letter == ' '; });
  return letters;
}

Position find_column(const Path& path, const Cells& names, std::string_view wanted) {
  if (std::ranges::count(names, wanted, letters_of) > 1) {
    fail("{}: two columns are called {}", path.string(), wanted);
  }
  const auto found = std::ranges::find(names, wanted, letters_of);
  return found == names.end() ? Position() : found - names.begin();
}

/// The first line that names our columns, which passes over titles and comments and settles the
/// separator.
Header find_header(const Path& path, std::string_view text) {
  constexpr int kMostTitleLines = 1000;
  if (text.find('\0') != std::string_view::npos || text.starts_with("SIMPLE  =")) {
    fail("{}: not a UTF-8 text table; save it as CSV (UTF-8)", path.string());
  }
  for (int count = 0; count < kMostTitleLines && !text.empty(); ++count) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    for (const char separator : {',', ';', '\t', '|'}) {
      Cells names;
      parse_csv(trim(line, "# \xEF\xBB\xBF"), separator, [&](const Cells& row) { names = row; });
      if (const Position id = find_id_name(names)) {
        const Position late = find_column(path, names, "late");
        const Position ttype = find_column(path, names, "ttype");
        const Position bar = find_column(path, names, "bar");
        if (late || ttype) {
          return {separator, names, *id, late, ttype, bar ? bar : find_column(path, names, "pbar"),
                  text};
        }
      }
    }
  }
  fail("{}: no header line has the column id and one of late and ttype", path.string());
}

/// One galaxy's row.
class Row {
 public:
  Row(const Path& path, const Header& header, const Cells& cells)
      : path_(&path), header_(&header), cells_(&cells) {}

  [[nodiscard]] Label label() const {
    const auto named = std::min(std::ssize(*cells_), std::ssize(header_->names));
    if (std::ranges::any_of(cells_->begin() + named, cells_->end(),
                            [](const std::string& cell) { return !cell.empty(); })) {
      fail("{}: the row of {} has more cells than the header", path_->string(), id());
    }
    return {flag(header_->late, false), number(header_->ttype), flag(header_->bar, true)};
  }

 private:
  [[nodiscard]] const std::string& id() const { return (*cells_)[header_->id]; }

  [[noreturn]] void refuse(std::size_t column, std::string_view expected) const {
    fail("{}: {} of {} is '{}', which is not {}", path_->string(), header_->names[column], id(),
         (*cells_)[column], expected);
  }

  [[nodiscard]] std::optional<double> number(Position column) const {
    constexpr std::array kMissing{"", "nan", "na", "n/a", "#n/a", "null", "none", "-", "--"};
    if (!column || *column >= cells_->size() || is_one_of((*cells_)[*column], kMissing)) {
      return std::nullopt;
    }
    std::string text = lower((*cells_)[*column]);
    if (is_one_of(text, std::array{"true", "yes", "false", "no"})) {
      return text == "true" || text == "yes" ? 1 : 0;
    }
    // No label reaches a thousand, so a comma can only be the decimal mark.
    std::ranges::replace(text, ',', '.');
    constexpr std::string_view kTypesetMinus = "\xE2\x88\x92";
    if (text.starts_with(kTypesetMinus)) {
      text.replace(0, kTypesetMinus.size(), "-");
    }
    const auto value = parse_number<double>(text.substr(text.starts_with('+') ? 1 : 0));
    if (!value || !std::isfinite(*value)) {
      refuse(*column, "a number");
    }
    return value;
  }

  [[nodiscard]] std::optional<bool> flag(Position column, bool probability) const {
    const std::optional<double> value = number(column);
    if (!column || !value) {
      return std::nullopt;
    }
    if (*value < 0 || *value > 1 || (!probability && *value != std::round(*value))) {
      refuse(*column, probability ? "from 0 to 1, or empty" : "0, 1 or empty");
    }
    return *value >= 0.5;
  }

  const Path* path_;
  const Header* header_;
  const Cells* cells_;
};

}  // namespace

Labels read_labels(const Path& path, const Ids& ids) {
  const std::string text = read_file(path);
  const Header header = find_header(path, text);
  std::unordered_map<std::string, std::size_t> rows;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    rows[ids[i]] = i;
    rows.try_emplace(guard_formula(ids[i]), i);  // As it stands in our own tables.
  }

  Labels labels(ids.size());
  std::string stranger;
  const bool closed = parse_csv(header.body, header.separator, [&](const Cells& cells) {
    if (header.id >= cells.size()) {
      return;
    }
    const auto row = rows.find(cells[header.id]);
    if (row == rows.end()) {
      stranger = stranger.empty() ? cells[header.id] : stranger;
      return;
    }
    const Label label = Row(path, header, cells).label();
    if (labels[row->second].value_or(label) != label) {
      fail("{}: {} is listed twice, with different labels", path.string(), row->first);
    }
    labels[row->second] = label;
  });
  if (!closed) {
    fail("{}: a quotation mark is never closed", path.string());
  }
  if (std::ranges::none_of(labels, [](const auto& label) { return label.has_value(); })) {
    fail("{}: no id matches a galaxy (it has ids like '{}'; the codes have ids like '{}')",
         path.string(), stranger, ids.front());
  }
  return labels;
}

}  // namespace vqmorph::io
