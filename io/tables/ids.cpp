#include "io/tables/ids.hpp"

#include <cmath>
#include <unordered_set>

#include "base/error.hpp"
#include "io/text.hpp"

namespace vqmorph::io {

std::optional<std::size_t> find_id_name(const std::vector<std::string>& names) {
  for (const std::string_view wanted : kIdNames) {
    const auto found = std::ranges::find(names, wanted, lower);
    if (found != names.end()) {
      return found - names.begin();
    }
  }
  return std::nullopt;
}

std::optional<std::vector<std::int64_t>> as_integers(const Ids& ids) {
  std::vector<std::int64_t> numbers;
  for (const std::string& id : ids) {
    const auto number = parse_number<std::int64_t>(id);
    if (!number || std::to_string(*number) != id) {
      return std::nullopt;
    }
    numbers.push_back(*number);
  }
  return numbers;
}

Ids ids_from_reals(const std::vector<double>& numbers, bool single_precision,
                   const std::string& file) {
  Ids ids;
  for (const double number : numbers) {
    if (number != std::floor(number) || std::abs(number) >= (single_precision ? 0x1p24 : 0x1p53)) {
      fail(
          "{}: the id {} is stored as floating point, which cannot hold it exactly; store ids as "
          "integers or text",
          file, number);
    }
    ids.push_back(std::to_string(static_cast<std::int64_t>(number)));
  }
  return ids;
}

std::optional<std::string> find_duplicate(const Ids& ids) {
  std::unordered_set<std::string_view> seen(ids.size());
  for (const std::string& id : ids) {
    if (!seen.insert(id).second) {
      return id;
    }
  }
  return std::nullopt;
}

}  // namespace vqmorph::io
