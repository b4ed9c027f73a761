#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vqmorph::io {

std::string lower(std::string text);
std::string upper(std::string text);
std::string_view trim(std::string_view text, std::string_view blanks = " \t\r\n");

std::string replaced(std::string_view text, std::string_view from, std::string_view to);

/// The words between any of `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators);

/// Removes a line from the front of `text`, up to the first CR or LF.
std::string_view take_line(std::string_view& text);

/// Whether `name`, in any letter case, is one of the lower-case `names`.
bool is_one_of(const std::string& name, const auto& names) {
  return std::ranges::find(names, lower(name)) != std::end(names);
}

/// The number that is the whole of `text`, if it is one.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const char* end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, value);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

}  // namespace vqmorph::io
