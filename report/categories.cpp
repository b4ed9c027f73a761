#include "report/categories.hpp"

#include "io/tables/cells.hpp"

namespace vqmorph {
namespace {

/// A class's members of one category.
struct Cell {
  Index cluster = 0;
  Index category = 0;
  Index count = 0;
  double purity = NAN;
  double completeness = NAN;
};

/// Those that are not empty, by class and then by category.
std::vector<Cell> contingency(const io::Categories& categories, const Partition& classes) {
  std::map<std::pair<Index, Index>, Index> counts;
  std::vector<double> in_class(classes.count + 1);
  std::vector<double> in_category(categories.names.size());
  for (std::size_t row = 0; row < categories.of.size(); ++row) {
    if (const Index category = categories.of[row]; category != io::Categories::kNone) {
      ++counts[{classes.cluster[row], category}];
      ++in_class[classes.cluster[row]];
      ++in_category[category];
    }
  }
  std::vector<Cell> cells;
  cells.reserve(counts.size());
  for (const auto& [place, count] : counts) {
    cells.push_back({place.first, place.second, count,
                     static_cast<double>(count) / in_class[place.first],
                     static_cast<double>(count) / in_category[place.second]});
  }
  return cells;
}

}  // namespace

io::Table commonest_categories(const io::Categories& categories, const Partition& classes) {
  std::vector<Cell> best(classes.count);
  for (const Cell& cell : contingency(categories, classes)) {
    best[cell.cluster - 1] =
        cell.count > best[cell.cluster - 1].count ? cell : best[cell.cluster - 1];
  }
  const auto name = [&](const Cell& cell) {
    return cell.count > 0 ? categories.names[cell.category] : "";
  };
  const std::string title = "label_" + categories.column;
  return {std::ranges::all_of(categories.names, io::is_number)
              ? io::column_of<io::Reals>(
                    title, best,
                    [&](const Cell& cell) { return io::parse_cell(name(cell)).value_or(NAN); })
              : io::column_of<io::Texts>(title, best, name),
          io::column_of<io::Reals>("purity_" + categories.column, best, &Cell::purity),
          io::column_of<io::Reals>("completeness_" + categories.column, best, &Cell::completeness)};
}

void add_categories(Report& report, const Clustering& clustering) {
  const std::vector<Index> shown = shown_classes(*clustering.classes);
  io::Texts columns;
  io::Texts names;
  std::vector<Cell> cells;
  for (const io::Categories& categories : clustering.labels->categories) {
    std::vector<Cell> own = contingency(categories, *clustering.classes);
    std::ranges::stable_sort(own, {}, &Cell::category);
    for (const Cell& cell : own) {
      if (std::ranges::binary_search(shown, cell.cluster)) {
        columns.push_back(categories.column);
        names.push_back(categories.names[cell.category]);
        cells.push_back(cell);
      }
    }
  }
  if (!cells.empty()) {
    report.tables["categories"] = {
        {"column", columns},
        {"category", names},
        io::column_of<io::Integers>("cluster", cells, &Cell::cluster),
        io::column_of<io::Integers>("count", cells, &Cell::count),
        io::column_of<io::Reals>("purity", cells, &Cell::purity),
        io::column_of<io::Reals>("completeness", cells, &Cell::completeness)};
  }
}

}  // namespace vqmorph
