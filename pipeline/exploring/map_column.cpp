#include "pipeline/exploring/map_column.hpp"

#include <cmath>

namespace vqmorph {
namespace {

MapColumn from_cells(const io::Texts& cells) {
  std::unordered_map<std::string_view, Index> counts;
  for (const std::string& cell : cells) {
    ++counts[cell];
  }
  counts.erase("");
  std::vector<std::pair<std::string_view, Index>> words(counts.begin(), counts.end());
  std::ranges::sort(words, {},
                    [](const auto& word) { return std::pair(-word.second, word.first); });
  MapColumn found;
  std::unordered_map<std::string_view, double> places{{"", NAN}};
  for (Index i = 0; const auto& [word, count] : words) {
    places[word] = static_cast<double>(std::min(i, io::Categories::kMax));
    if (i <= io::Categories::kMax) {
      found.names.emplace_back(i < io::Categories::kMax ? word : "(all others)");
    }
    ++i;
  }
  std::ranges::transform(cells, std::back_inserter(found.values),
                         [&](const std::string& cell) { return places[cell]; });
  return found;
}

template <class Number>
MapColumn from_cells(const std::vector<Number>& cells) {
  return {io::Reals(cells.begin(), cells.end())};
}

}  // namespace

MapColumn MapColumn::of(const io::Column& column) {
  return std::visit([](const auto& cells) { return from_cells(cells); }, column.values);
}

MapColumn MapColumn::of(const io::Categories& categories) {
  MapColumn found{io::Reals(categories.of.begin(), categories.of.end()), categories.names};
  std::ranges::replace(found.values, io::Categories::kNone, NAN);
  return found;
}

}  // namespace vqmorph
