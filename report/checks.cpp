// The tables for a referee: do the classes come back, and do they depend on what they should not?
#include <algorithm>
#include <numbers>

#include "base/random.hpp"
#include "report/sections.hpp"
#include "report/statistics.hpp"

namespace vqmorph {
namespace {

constexpr Index kMaxTested = 10000;
constexpr Index kBins = 6;

/// For each class, the share of these rows that `found` puts in it too.
io::Reals shares_kept(const Partition& classes, const Members& rows, const auto& found) {
  io::Reals kept(classes.count);
  io::Reals tried(classes.count);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Index own = classes.cluster[rows[i]];
    kept[own - 1] += found[i].cluster == own ? 1 : 0;
    ++tried[own - 1];
  }
  std::ranges::transform(kept, tried, kept.begin(), std::divides());
  return kept;
}

/// The columns of the rotation test, or none if it cannot be made.
io::Table test_rotation(const Clustering& clustering) {
  const io::CodesFile& codes = *clustering.codes;
  const Partition& classes = *clustering.classes;
  if (codes.rotated.rows() == 0 || clustering.centres == nullptr) {
    return {};
  }
  // Going down the splits is quick enough for all, and gives the figure in summary.json.
  const bool placed = !clustering.rotated_places.empty();
  const Members rows = sample_rows(codes.ids, placed ? codes.codes.rows() : kMaxTested,
                                   hash_combine(clustering.seed, "rotation"));
  io::Integers tested(classes.count);
  for (const Index row : rows) {
    ++tested[classes.cluster[row] - 1];
  }
  if (placed) {
    return {{"tested", tested},
            {"kept_when_rotated", shares_kept(classes, rows, clustering.rotated_places)}};
  }
  const auto assigned = [&](const CodeMatrix& all) {
    return shares_kept(classes, rows, clustering.centres->assign(all.select(rows)));
  };
  return {{"tested", tested},
          {"kept_when_rotated", assigned(codes.rotated)},
          {"assigned_back", assigned(codes.codes)}};
}

/// Each class's shares in equal bins of `places`, which run from 0 to 1.
void add_bins(io::Table& table, const std::string& name, const io::Reals& places,
              const io::Integers& cluster, const Partition& classes) {
  std::vector<std::array<double, kBins + 1>> counts(classes.count + 1);  // The last is the sum.
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] >= 0 && places[i] <= 1) {
      ++counts[cluster[i]].at(std::min(static_cast<Index>(places[i] * kBins), kBins - 1));
      ++counts[cluster[i]].back();
    }
  }
  for (const Index shown : shown_classes(classes)) {
    for (Index bin = 0; bin < kBins && counts[shown].back() > 0; ++bin) {
      table[0].append({"", io::Texts{name}});
      table[1].append({"", io::Integers{shown}});
      table[2].append({"", io::Integers{bin + 1}});
      table[3].append({"", io::Reals{counts[shown].at(bin) / counts[shown].back()}});
    }
  }
}

void add_dependence(Report& report, const Clustering& clustering) {
  const Partition& classes = *clustering.classes;
  const Members rows =
      sample_rows(clustering.codes->ids, kMaxTested, hash_combine(clustering.seed, "dependence"));
  io::Integers cluster;
  std::ranges::transform(rows, std::back_inserter(cluster),
                         [&](Index row) { return classes.cluster[row]; });
  io::Texts names;
  io::Reals shares;
  io::Table bins{{"quantity", io::Texts()},
                 {"cluster", io::Integers()},
                 {"bin", io::Integers()},
                 {"share", io::Reals()}};
  for (const io::Column& column : io::select_rows(structure_of(*clustering.codes), rows)) {
    const auto* values = std::get_if<io::Reals>(&column.values);
    if (values == nullptr || column.name.ends_with("_arcsec")) {  // Those repeat the radii.
      continue;
    }
    io::Reals places = ranks_of(*values);
    std::vector<io::Reals> parts{places};
    if (column.name == "position_angle") {  // An axis comes round again after half a turn.
      parts.assign(2, {});
      for (std::size_t i = 0; i < places.size(); ++i) {
        places[i] = (*values)[i] / 180;
        parts[0].push_back(std::cos(2 * std::numbers::pi * places[i]));
        parts[1].push_back(std::sin(2 * std::numbers::pi * places[i]));
      }
    }
    if (const double share = explained_share(parts, cluster, classes.count); std::isfinite(share)) {
      names.push_back(column.name);
      shares.push_back(share);
    }
    if (column.name == "position_angle" || column.name == "half_light_radius" ||
        column.name == "flux") {
      add_bins(bins, column.name, places, cluster, classes);
    }
  }
  if (names.empty()) {
    report.notes.emplace_back("checks",
                              "Dependence on angle, size and brightness needs the structural "
                              "measurements, and classes of more than one galaxy.");
    return;
  }
  report.tables["dependence"] = {{"quantity", names},
                                 {"explained", shares},
                                 {"galaxies", io::Integers(names.size(), std::ssize(rows))}};
  report.tables["nuisance"] = std::move(bins);
}

}  // namespace

void add_checks(Report& report, const Clustering& clustering, const Stability& stability) {
  using Trial = Stability::Trial;
  const std::vector<Trial>& trials = stability.trials;
  io::Table by_class{io::counting_column("cluster", clustering.classes->count)};
  if (trials.empty()) {
    report.notes.emplace_back("checks",
                              "A subsample would have too few galaxies for this many classes.");
  } else {
    report.tables["stability"] = {
        io::counting_column("subsample", std::ssize(trials)),
        io::column_of<io::Integers>("galaxies", trials, &Trial::galaxies),
        io::column_of<io::Integers>("classes", trials, &Trial::classes),
        io::column_of<io::Reals>("top_split", trials, &Trial::top_split),
        io::column_of<io::Reals>("all_classes", trials, &Trial::all_classes)};
    by_class.push_back({"jaccard", stability.jaccards});
  }
  const io::Table rotation = test_rotation(clustering);
  if (rotation.empty()) {
    report.notes.emplace_back(
        "checks", clustering.centres == nullptr
                      ? "The classes are too many to assign rotated copies to."
                      : "The codes have no rotated copies; vqtrain encode --rotated makes them.");
  }
  std::vector<Index> rows = shown_classes(*clustering.classes);
  std::ranges::for_each(rows, [](Index& cluster) { --cluster; });
  report.tables["checks"] = io::select_rows(io::side_by_side(by_class, rotation), rows);
  add_dependence(report, clustering);
}

}  // namespace vqmorph
