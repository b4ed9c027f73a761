// An id is kept as text from end to end, so it never passes through a double.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vqmorph::io {

using Ids = std::vector<std::string>;

/// What an id column or dataset may be called, in order of preference.
inline constexpr std::array<std::string_view, 5> kIdNames{"id", "ids", "objid", "object_id",
                                                          "sdss_objid"};

/// The position in `names` of the preferred id name among them.
std::optional<std::size_t> find_id_name(const std::vector<std::string>& names);

/// The ids as numbers, if each reads back as the same text: "007" stays text.
std::optional<std::vector<std::int64_t>> as_integers(const Ids& ids);

template <class Integer>
Ids ids_from_integers(const std::vector<Integer>& numbers) {
  Ids ids;
  ids.reserve(numbers.size());
  for (const Integer number : numbers) {
    ids.push_back(std::to_string(number));
  }
  return ids;
}

/// Ids that `file` stores as floating point. Throws if they may already have lost digits.
Ids ids_from_reals(const std::vector<double>& numbers, bool single_precision,
                   const std::string& file);

/// An id that occurs twice, if any does.
std::optional<std::string> find_duplicate(const Ids& ids);

}  // namespace vqmorph::io
