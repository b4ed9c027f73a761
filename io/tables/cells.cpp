#include "io/tables/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "io/text.hpp"

namespace vqmorph::io {
namespace {

/// In lower case, with a plain minus and point, and no plus in front. Version 0.2.0 of the explorer
/// put an apostrophe before a negative number in the user's own columns.
std::string plain(const std::string& cell) {
  std::string text = replaced(lower(cell.substr(cell.starts_with("'-") ? 1 : 0)), "\u2212", "-");
  std::ranges::replace(text, ',', '.');
  return text.substr(text.starts_with('+') && !text.starts_with("+-") ? 1 : 0);
}

bool all_digits(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

/// The value of a number such as 1.1e+01.
std::optional<double> with_exponent(const std::string& cell) {
  const std::size_t plus = cell.rfind('+');
  return plus != std::string::npos && plus > 0 ? parse_number<double>(plain(cell)) : std::nullopt;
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

bool is_number(const std::string& cell) {
  return cell.find_first_of("0123456789") != std::string::npos && parse_cell(cell);
}

std::optional<std::int64_t> image_crc_in(const std::string& cell) {
  const double value = parse_cell(cell).value_or(NAN);
  return std::abs(value) < 0x1p53 ? std::optional(std::llround(value)) : std::nullopt;
}

std::optional<double> degrees_in(const std::string& unit) {
  const auto is = [&](auto... names) { return is_one_of(unit, std::array{names...}); };
  if (is("deg", "degree", "degrees")) {
    return 1;
  }
  if (is("arcsec", "arcsecond", "arcseconds")) {
    return 1.0 / 3600;
  }
  if (is("mas")) {
    return 1e-3 / 3600;
  }
  if (is("arcmin", "arcminute", "arcminutes")) {
    return 1.0 / 60;
  }
  if (is("h", "hour", "hours", "hourangle")) {
    return 15;
  }
  return is("rad", "radian", "radians") ? std::optional(180 / std::numbers::pi) : std::nullopt;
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
  if (const std::optional<double> value = with_exponent(cell); value && !has_lost_digits(cell)) {
    return *value == std::floor(*value) ? fmt::format("{:.0f}", *value) : cell;
  }
  const std::string whole = cell.substr(0, cell.size() - 2);
  return cell.ends_with(".0") && all_digits(whole) ? whole : cell;
}

bool has_lost_digits(const std::string& id) {
  constexpr double kExactBelow = 0x1p53;
  if (const std::optional<double> value = with_exponent(id)) {
    const auto digits = std::count_if(
        id.begin(), std::ranges::find_if(id, [](char c) { return c == 'e' || c == 'E'; }),
        [](char c) { return c >= '0' && c <= '9'; });
    return std::abs(*value) >= std::min(kExactBelow, std::pow(10.0, digits));
  }
  // Few long ids are exactly a double, unless they have been one.
  const double value = id.ends_with(".0") ? parse_number<double>(id).value_or(0) : 0;
  return value >= kExactBelow && fmt::format("{:.1f}", value) == id;
}

}  // namespace vqmorph::io
