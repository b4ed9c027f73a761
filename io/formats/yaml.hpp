#pragma once

#include <string>
#include <string_view>

#include "base/json.hpp"

namespace vqmorph::io {

inline constexpr std::size_t kMaxYamlBytes = 1U << 18U;

/// One document of YAML, or of JSON, which is a kind of it. Throws an InvalidOption, with the line,
/// if it is damaged, too large, or has a key twice.
Json parse_yaml(std::string_view text);

/// Any list or mapping of plain values goes on one line.
std::string format_yaml(const Json& document);

}  // namespace vqmorph::io
