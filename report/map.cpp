#include "report/map.hpp"

#include "base/random.hpp"
#include "explore/best_rows.hpp"

namespace vqmorph {
namespace {

constexpr int kColumns = 14;
constexpr int kRows = 9;

/// From 0 to `cells`, across all but the outermost few.
io::Reals in_cells(const io::Reals& all, const Members& rows, int cells) {
  io::Reals values;
  std::ranges::transform(rows, std::back_inserter(values), [&](Index row) { return all[row]; });
  io::Reals sorted = values;
  std::ranges::sort(sorted);
  const double low = sorted[sorted.size() / 500];
  const double span = sorted[sorted.size() - 1 - sorted.size() / 500] - low;
  for (double& value : values) {
    value = span > 0 ? std::clamp(cells * (value - low) / span, 0.0, cells - 1e-6) : cells / 2.0;
  }
  return values;
}

io::Table rows_of(const Clustering& clustering, const Members& rows) {
  return {
      io::column_of<io::Texts>("id", rows, [&](Index row) { return clustering.codes->ids[row]; }),
      io::column_of<io::Integers>("cluster", rows,
                                  [&](Index row) { return clustering.classes->cluster[row]; })};
}

}  // namespace

io::Table map_table(const Clustering& clustering, const Places& places, const std::string& name) {
  const io::Ids& ids = clustering.codes->ids;
  const Members rows =
      sample_rows(ids, Report::kMaxPoints, hash_combine(clustering.seed, "points"));
  const std::vector<bool> untrusted = untrusted_in(*clustering.codes);
  const io::Reals across = in_cells(places.x, rows, kColumns);
  const io::Reals up = in_cells(places.y, rows, kRows);
  std::map<std::pair<int, int>, std::tuple<bool, double, std::string_view, std::size_t>> nearest;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::pair cell(static_cast<int>(across[i]), static_cast<int>(up[i]));
    const std::tuple<bool, double, std::string_view, std::size_t> rank(
        untrusted[rows[i]], std::hypot(across[i] - cell.first - 0.5, up[i] - cell.second - 0.5),
        ids[rows[i]], i);
    auto& best = nearest.try_emplace(cell, rank).first->second;
    best = std::min(best, rank);
  }
  io::Texts pictured(rows.size());
  for (const auto& [cell, rank] : nearest) {
    pictured[std::get<3>(rank)] = std::get<2>(rank);
  }
  const auto cell = [](double place) { return std::floor(place) + 1; };
  return io::side_by_side(
      rows_of(clustering, rows),
      {io::column_of<io::Reals>(name + "_x", rows, [&](Index row) { return places.x[row]; }),
       io::column_of<io::Reals>(name + "_y", rows, [&](Index row) { return places.y[row]; }),
       io::column_of<io::Integers>("cell_x", across, cell),
       io::column_of<io::Integers>("cell_y", up, cell),
       {"pictured", std::move(pictured)}});
}

io::Table strangest_table(const Clustering& clustering, const io::Reals& anomaly) {
  Members rows = strangest_rows(*clustering.codes, anomaly, false, 24);
  io::Integers flagged(rows.size(), 0);
  std::ranges::copy(strangest_rows(*clustering.codes, anomaly, true, 12), std::back_inserter(rows));
  flagged.resize(rows.size(), 1);
  io::Table table = io::side_by_side(
      rows_of(clustering, rows),
      {io::column_of<io::Reals>("anomaly", rows, [&](Index row) { return anomaly[row]; }),
       {"flagged", std::move(flagged)}});
  std::ranges::rotate(table, table.begin() + 1);
  return table;
}

}  // namespace vqmorph
