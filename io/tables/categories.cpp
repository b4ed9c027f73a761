#include "io/tables/categories.hpp"

#include <array>
#include <utility>

#include "io/formats/csv.hpp"
#include "io/tables/cells.hpp"
#include "io/text.hpp"

namespace vqmorph::io {

std::string label_in(const std::string& written) {
  // A no-break space, as in text from a web page, would make a second label that looks the same.
  const std::string cell(trim(replaced(written, "\u00a0", " ")));
  // A data frame writes whole numbers as reals once one of them is missing.
  const std::string whole = cell.substr(0, cell.size() - 2);
  const std::string label =
      cell.ends_with(".0") && as_integers({whole}) ? whole : unguard_formula(cell);
  // "none" is not here: it is what a galaxy with no bar is called.
  constexpr std::array kUnknown{"na",   "n/a", "#n/a", "<na>", "nan",
                                "null", "--",  "-99",  "-999", "-9999"};
  return is_one_of(label, kUnknown) ? "" : label;
}

bool CategoryCollector::add(std::size_t galaxy, const std::string& cell) {
  const std::string label = overflowed() ? "" : label_in(cell);
  if (label.empty()) {
    return true;
  }
  const auto [place, is_new] =
      numbers_.try_emplace(label, static_cast<std::int16_t>(numbers_.size()));
  if (is_new) {
    found_.names.push_back(label);
  }
  const std::int16_t before = std::exchange(found_.of[galaxy], place->second);
  return before == Categories::kNone || before == place->second;
}

Categories CategoryCollector::finish() const {
  Categories sorted = found_;
  const bool numbers = std::ranges::all_of(sorted.names, is_number);
  std::ranges::sort(sorted.names, {}, [&](const std::string& name) {
    return std::pair(numbers ? parse_cell(name).value_or(0) : 0, name);
  });
  std::vector<std::int16_t> places;
  for (const std::string& name : found_.names) {
    places.push_back(
        static_cast<std::int16_t>(std::ranges::find(sorted.names, name) - sorted.names.begin()));
  }
  for (std::int16_t& category : sorted.of) {
    category = category == Categories::kNone ? category : places[category];
  }
  return sorted;
}

}  // namespace vqmorph::io
