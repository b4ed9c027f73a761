#include "io/tables/thousands.hpp"

#include <cstdint>

#include "io/tables/cells.hpp"
#include "io/text.hpp"

namespace vqmorph::io {
namespace {

enum class Use : std::uint8_t { kNone, kDecimal, kThousands, kEither };

/// What a comma, a point or a space is in this cell.
Use use_of(char mark, const std::string& cell) {
  if (cell.find(mark) == std::string::npos) {
    return Use::kNone;
  }
  const std::string text = replaced(cell, "\u2212", "-");
  const std::size_t other = text.find_first_of(replaced(",.", std::string(1, mark), ""));
  const std::string_view whole = trim(std::string_view(text).substr(0, other), "+-");
  bool grouped = whole.size() > 4 && whole.size() % 4 != 0 && !whole.starts_with('0');
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const bool digit = whole[i] >= '0' && whole[i] <= '9';
    grouped = grouped && ((whole.size() - i) % 4 == 0 ? whole[i] == mark : digit);
  }
  if (grouped) {
    return other == std::string::npos && whole.size() < 8 && mark != ' ' ? Use::kEither
                                                                         : Use::kThousands;
  }
  return is_number(cell) ? Use::kDecimal : Use::kNone;
}

}  // namespace

void DecimalMarks::include(const std::string& cell) {
  comma = comma || use_of(',', cell) == Use::kDecimal || use_of('.', cell) == Use::kThousands;
  point = point || use_of('.', cell) == Use::kDecimal || use_of(',', cell) == Use::kThousands;
}

std::optional<std::string> without_thousands(const std::string& cell,
                                             const std::function<DecimalMarks()>& marks) {
  const std::string text = replaced(replaced(cell, "\u00a0", " "), "\u202f", " ");
  for (const char mark : {' ', ',', '.'}) {
    Use use = use_of(mark, text);
    if (use == Use::kEither) {
      const auto [comma, point] = marks();
      if (comma == point && mark == ',') {
        return std::nullopt;
      }
      use = comma != point && comma == (mark == '.') ? Use::kThousands : Use::kDecimal;
    }
    if (std::string bare = use == Use::kThousands ? replaced(text, std::string(1, mark), "") : "";
        is_number(bare)) {
      return bare;
    }
  }
  return cell;
}

}  // namespace vqmorph::io
