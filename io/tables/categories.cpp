#include "io/tables/categories.hpp"

#include <array>
#include <utility>

#include "io/formats/csv.hpp"
#include "io/tables/cells.hpp"
#include "io/text.hpp"
#include "io/unicode.hpp"

namespace vqmorph::io {
namespace {

std::string loosely(const std::string& label) {
  const std::string folded = case_folded(label);
  return folded.substr(0, folded.size() - (folded.size() > 1 && folded.ends_with('.') ? 1 : 0));
}

}  // namespace

std::string label_in(const std::string& written) {
  // A no-break space, as in text from a web page, would make a second label that looks the same.
  const std::string cell(trim(replaced(composed(written), "\u00a0", " ")));
  // A data frame writes whole numbers as reals once one of them is missing.
  const std::string whole = cell.substr(0, cell.size() - 2);
  const std::string label =
      cell.ends_with(".0") && as_integers({whole}) ? whole : unguard_formula(cell);
  // "none" is not here: it is what a galaxy with no bar is called.
  constexpr std::array kUnknown{"na",   "n/a", "#n/a", "<na>", "nan",
                                "null", "--",  "-99",  "-999", "-9999"};
  return is_one_of(label, kUnknown) ? "" : label;
}

std::string label_key(const std::string& label) {
  // After any outer ring, as in (R')SAB(rs)bc.
  const std::string_view type =
      std::string_view(label).substr(label.starts_with('(') ? label.find(')') + 1 : 0);
  const bool hubble = type.starts_with('S') && type.find_first_of("ABab") == 1 &&
                      type.find_first_not_of("SABabcdm0(rs)/+-?: ") == std::string_view::npos;
  return hubble ? label : loosely(label);
}

bool CategoryCollector::add(std::size_t galaxy, const std::string& cell) {
  const std::string label = overflowed() ? "" : label_in(cell);
  if (label.empty()) {
    return true;
  }
  const auto [spelling, is_new] = spellings_.try_emplace(label);
  auto& [number, count] = spelling->second;
  if (is_new) {
    number = numbers_.try_emplace(label_key(label), numbers_.size()).first->second;
    found_.names.resize(numbers_.size());
  }
  ++count;
  const std::int16_t before = std::exchange(found_.of[galaxy], number);
  return before == Categories::kNone || before == number;
}

Texts CategoryCollector::warnings() const {
  Texts lines;
  std::map<std::string, std::pair<std::string, std::int16_t>> firsts;
  for (const auto& [label, use] : spellings_) {
    const auto [first, is_new] = firsts.try_emplace(loosely(label), label, use.first);
    if (!is_new && std::ssize(lines) < Categories::kMax) {
      lines.push_back(
          fmt::format("'{}' and '{}' are spelt almost alike, and count as {}", first->second.first,
                      label, first->second.second == use.first ? "one label" : "two Hubble types"));
    }
  }
  return lines;
}

Categories CategoryCollector::finish() const {
  Texts names(found_.names.size());
  std::vector<Index> most(names.size());
  for (const auto& [label, use] : spellings_) {
    if (const auto [number, count] = use; count > most[number]) {
      most[number] = count;
      names[number] = label;
    }
  }
  Categories sorted{found_.column, names, found_.of};
  const bool numbers = std::ranges::all_of(sorted.names, is_number);
  std::ranges::sort(sorted.names, {}, [&](const std::string& name) {
    return std::pair(numbers ? parse_cell(name).value_or(0) : 0, name);
  });
  std::vector<std::int16_t> places;
  for (const std::string& name : names) {
    places.push_back(
        static_cast<std::int16_t>(std::ranges::find(sorted.names, name) - sorted.names.begin()));
  }
  for (std::int16_t& category : sorted.of) {
    category = category == Categories::kNone ? category : places[category];
  }
  return sorted;
}

}  // namespace vqmorph::io
