#include "io/tables/cells.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// In lower case, with a plain minus and point, and no plus in front.
std::string plain(const std::string& cell) {
  std::string text = replaced(lower(cell), "\u2212", "-");
  std::ranges::replace(text, ',', '.');
  return text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
}

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

}  // namespace

std::optional<double> parse_cell(const std::string& cell) {
  if (const auto value = parse_number<double>(cell)) {
    return std::isfinite(*value) ? *value : NAN;
  }
  const std::string text = plain(cell);
  if (is_one_of(text, std::array{"", "na", "n/a", "#n/a", "null", "none", "-", "--", "..."})) {
    return NAN;
  }
  if (is_one_of(text, std::array{"true", "yes", "t", "y"})) {
    return 1;
  }
  if (is_one_of(text, std::array{"false", "no", "f", "n"})) {
    return 0;
  }
  const auto value = parse_number<double>(text);
  return value && !std::isfinite(*value) ? NAN : value;
}

std::optional<double> parse_sexagesimal(const std::string& cell, bool hours) {
  const std::string text = replaced(plain(cell), "\u00b0", "d");
  const bool negative = text.starts_with('-');
  const auto parts = split(text.substr(negative ? 1 : 0), ": hdms'\"");
  const bool marked = text.find_first_of("hd") != std::string::npos;
  if (parts.size() < (marked ? 1U : 2U) || parts.size() > 3) {
    return std::nullopt;
  }
  double angle = 0;
  double unit = text.find('h') != std::string::npos || (hours && !marked) ? 15 : 1;
  for (const std::string& part : parts) {
    const double value = parse_number<double>(part).value_or(-1);
    if (!std::isfinite(value) || value < 0 || (&part != parts.data() && value > 60) ||
        (&part != &parts.back() && !all_digits(part))) {
      return std::nullopt;
    }
    angle += unit * value;
    unit /= 60;
  }
  return negative ? -angle : angle;
}

std::string bare_id(const std::string& cell) {
  if (cell.size() > 3 && cell.starts_with("=\"") && cell.ends_with('"')) {
    return cell.substr(2, cell.size() - 3);
  }
  if (cell.starts_with('\'') &&
      (cell.find_first_of("=+-@") == 1 || all_digits(std::string_view(cell).substr(1)))) {
    return cell.substr(1);
  }
  const std::string whole = cell.substr(0, cell.size() - 2);
  return cell.ends_with(".0") && all_digits(whole) ? whole : cell;
}

bool has_lost_digits(const std::string& id) {
  const std::string text = plain(id);
  return text.find("e+") != std::string::npos && parse_number<double>(text);
}

}  // namespace vqmorph::io
