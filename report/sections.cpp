#include "report/sections.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "base/columns.hpp"
#include "base/error.hpp"
#include "base/flags.hpp"
#include "base/random.hpp"
#include "io/tables/user_table.hpp"
#include "io/text.hpp"
#include "report/categories.hpp"
#include "report/statistics.hpp"

namespace vqmorph {
namespace {

constexpr Index kRandomShown = 8;

std::string as_label(const std::string& name) { return fmt::format("label_{}", name); }

/// Calls visit(name, values) for each column of reals.
void for_reals(const io::Table& table, auto visit) {
  for (const io::Column& column : table) {
    if (const auto* values = std::get_if<io::Reals>(&column.values)) {
      visit(column.name, *values);
    }
  }
}

io::Table spreads_table(const io::Table& columns, const Partition& classes) {
  const std::vector<Members> members = members_of(classes);
  const std::vector<Index> shown = shown_classes(classes);
  io::Texts names;
  io::Integers clusters;
  std::vector<Percentiles> spreads;
  for_reals(columns, [&](const std::string& name, const io::Reals& values) {
    for (const Index cluster : shown) {
      names.push_back(name);
      clusters.push_back(cluster);
      spreads.push_back(percentiles_of(values, members[cluster - 1]));
    }
  });
  io::Table table{{"quantity", names},
                  {"cluster", clusters},
                  io::column_of<io::Integers>("count", spreads, &Percentiles::count)};
  for (std::size_t i = 0; i < Percentiles::kLevels.size(); ++i) {
    table.push_back(
        io::column_of<io::Reals>(fmt::format("p{}", Percentiles::kLevels.at(i)), spreads,
                                 [=](const Percentiles& spread) { return spread.at.at(i); }));
  }
  return table;
}

/// The points of the planes.
io::Table sample_table(const Clustering& clustering, const Report& report) {
  const io::CodesFile& codes = *clustering.codes;
  const Members rows =
      sample_rows(codes.ids, Report::kMaxPoints, hash_combine(clustering.seed, "points"));
  io::Table table =
      io::select_rows({{"id", codes.ids}, {"cluster", clustering.classes->cluster}}, rows);
  table = io::side_by_side(std::move(table), io::select_rows(codes.measurements, rows));
  std::erase_if(table, [](const io::Column& column) { return is_incidental(column.name); });
  for_reals(clustering.labels->numbers, [&](const std::string& name, const io::Reals& values) {
    if (std::ranges::any_of(report.planes, [&](const auto& plane) {
          return plane[0] == name || plane[1] == name;
        })) {
      table.push_back(
          io::column_of<io::Reals>(as_label(name), rows, [&](Index row) { return values[row]; }));
    }
  });
  return table;
}

void note_flags(Report& report, const io::CodesFile& codes) {
  const auto* flags = io::find_cells<io::Integers>(codes.measurements, "flags");
  for (const auto& [flag, what] :
       {std::pair(kNotLinear,
                  "are not in linear flux, so their measurements may misrank them, and cannot be "
                  "compared "
                  "with published values"),
        std::pair(kUnreliableStructure,
                  "are too faint, too small or too large for their image to be measured well; they "
                  "are included here"),
        std::pair(kLowSurfaceBrightness,
                  "have pixels so near the noise that it changes their Gini, M20, asymmetry and "
                  "smoothness")}) {
    const Index count =
        flags == nullptr
            ? 0
            : std::ranges::count_if(*flags, [bit = flag](Flags all) { return (all & bit) != 0; });
    if (count > 0) {
      report.notes.emplace_back("structure", fmt::format("{} of the {} galaxies {} (flag {}).",
                                                         count, flags->size(), what, flag));
    }
  }
}

io::Table dominance_table(const Clustering& clustering, std::span<const Index> shown) {
  const Partition& classes = *clustering.classes;
  const auto profiles = profile_clusters(classes.cluster, classes.count, clustering.labels->labels);
  io::Integers clusters;
  io::Texts types;
  io::Reals dominances;
  for (const Index cluster : shown) {
    const auto add = [&](std::string_view type, double dominance) {
      if (!std::isnan(dominance)) {
        clusters.push_back(cluster);
        types.emplace_back(type);
        dominances.push_back(dominance);
      }
    };
    const ClusterProfile& profile = profiles[cluster - 1];
    for (std::size_t type = 0; type < kTypeNames.size(); ++type) {
      add(kTypeNames.at(type), profile.dominance.at(type));
    }
    add("barred", profile.barred_dominance);
    add("unbarred", profile.unbarred_dominance);
  }
  return {{"cluster", clusters}, {"type", types}, {"dominance", dominances}};
}

io::Table ttypes_table(const Clustering& clustering, std::span<const Index> shown) {
  std::map<std::pair<Index, Index>, Index> counts;
  std::map<Index, double> totals;
  for (std::size_t row = 0; const auto& label : clustering.labels->labels) {
    const Index cluster = clustering.classes->cluster[row++];
    if (label && label->ttype && std::ranges::binary_search(shown, cluster)) {
      ++counts[{cluster, std::llround(*label->ttype)}];
      ++totals[cluster];
    }
  }
  using Entry = decltype(counts)::value_type;
  return {
      io::column_of<io::Integers>("cluster", counts, [](const Entry& e) { return e.first.first; }),
      io::column_of<io::Integers>("ttype", counts, [](const Entry& e) { return e.first.second; }),
      io::column_of<io::Integers>("count", counts, &Entry::second),
      io::column_of<io::Reals>("share", counts, [&](const Entry& e) {
        return static_cast<double>(e.second) / totals[e.first.first];
      })};
}

/// Returns whether it has rows.
bool add_unless_empty(Report& report, const std::string& name, io::Table table) {
  return table.front().size() > 0 && report.tables.emplace(name, std::move(table)).second;
}

}  // namespace

io::Table structure_of(const io::CodesFile& codes) {
  io::Table columns;
  std::ranges::copy_if(codes.measurements, std::back_inserter(columns),
                       [](const io::Column& column) {
                         return !is_taught_column(column.name) && !is_incidental(column.name);
                       });
  return columns;
}

std::vector<Index> shown_classes(const Partition& classes) {
  std::vector<Index> sizes(classes.count + 1);
  for (const Index cluster : classes.cluster) {
    ++sizes[cluster];
  }
  std::vector<Index> shown(classes.count);
  std::iota(shown.begin(), shown.end(), 1);
  std::ranges::sort(shown, {}, [&](Index cluster) { return std::pair(-sizes[cluster], cluster); });
  shown.resize(std::min(classes.count, Report::kMaxClasses));
  std::ranges::sort(shown);
  return shown;
}

io::Table class_medians(const Clustering& clustering) {
  const std::vector<Members> members = members_of(*clustering.classes);
  io::Table table;
  const auto add = [&](const std::string& name, const io::Reals& values) {
    table.push_back(io::column_of<io::Reals>(
        name, members, [&](const Members& rows) { return percentiles_of(values, rows).median(); }));
  };
  for_reals(clustering.codes->measurements, [&](const std::string& name, const io::Reals& values) {
    if (name != "position_angle" && !is_incidental(name)) {  // An angle has no median.
      add(name, values);
    }
  });
  const std::vector<io::Categories>& all = clustering.labels->categories;
  for_reals(clustering.labels->numbers, [&](const std::string& name, const io::Reals& values) {
    if (std::ranges::count(all, name, &io::Categories::column) == 0) {
      add(as_label(name), values);
    }
  });
  for (const io::Categories& categories : all) {
    table =
        io::side_by_side(std::move(table), commonest_categories(categories, *clustering.classes));
  }
  return table;
}

io::Table tree_table(const std::vector<TreeNode>& tree, const std::vector<Exemplars>& exemplars,
                     const io::Ids& ids) {
  const auto medoid = [&](const TreeNode& node) {
    const Exemplars& chosen = exemplars[node.first_cluster - 1];
    return node.classes == 1 && chosen.medoid >= 0 ? ids[chosen.medoid] : "";
  };
  return {
      io::counting_column("node", std::ssize(tree)),
      io::column_of<io::Integers>("parent", tree, [](const TreeNode& n) { return n.parent + 1; }),
      io::column_of<io::Integers>("size", tree, &TreeNode::size),
      io::column_of<io::Integers>("first_cluster", tree, &TreeNode::first_cluster),
      io::column_of<io::Integers>("classes", tree, &TreeNode::classes),
      io::column_of<io::Reals>("value", tree, &TreeNode::value),
      io::column_of<io::Reals>("threshold", tree, &TreeNode::threshold),
      io::column_of<io::Texts>("reason", tree, &TreeNode::reason),
      io::column_of<io::Texts>("medoid", tree, medoid)};
}

io::Table members_table(const std::vector<Exemplars>& exemplars, std::span<const Index> shown,
                        const io::Ids& ids) {
  io::Integers clusters;
  io::Texts roles;
  io::Texts names;
  for (const Index cluster : shown) {
    const auto add = [&](const char* role, std::span<const Index> rows) {
      for (const Index row : rows) {
        clusters.push_back(cluster);
        roles.emplace_back(role);
        names.push_back(ids[row]);
      }
    };
    const auto& [medoid, random, outliers] = exemplars[cluster - 1];
    add("medoid", {&medoid, medoid < 0 ? 0U : 1U});
    Members others;
    std::ranges::copy_if(random, std::back_inserter(others),
                         [&, own = &exemplars[cluster - 1]](Index row) {
                           return row != own->medoid && std::ranges::count(own->outliers, row) == 0;
                         });
    add("random", std::span(others).first(std::min(std::ssize(others), kRandomShown)));
    add("outlier", outliers);
  }
  return {{"cluster", clusters}, {"role", roles}, {"id", names}};
}

io::Table codebook_table(const io::CodesFile& codes) {
  const std::vector<Code>& values = codes.codes.values;
  io::Reals shares(
      std::max<Index>(std::clamp<Index>(codes.codebook, 0, 65536), std::ranges::max(values) + 1));
  for (const Code code : values) {
    ++shares[code];
  }
  io::Integers numbers(shares.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  return {{"code", numbers}, io::column_of<io::Reals>("share", shares, [&](double count) {
            return count / static_cast<double>(values.size());
          })};
}

std::vector<std::array<std::string, 3>> find_planes(const io::Table& numbers,
                                                    const io::Texts& asked) {
  io::Texts names;
  std::ranges::transform(numbers, std::back_inserter(names), &io::Column::name);
  std::vector<std::array<std::string, 3>> planes;
  const auto add = [&](const io::Texts& across, const io::Texts& up, const char* title) {
    const io::Position x = io::find_column(names, across);
    const io::Position y = io::find_column(names, up);
    if (x && y) {
      planes.push_back({names[*x], names[*y], title});
    }
    return x && y;
  };
  add({"abs_mag", "abs_mag_r", "abs_magnitude", "mag_r", "m_r", "r_mag", "mag", "magnitude",
       "petroMag_r", "modelMag_r"},
      {"colour", "color", "g-i", "g-r", "u-r", "g_minus_i", "g_minus_r", "colour_gr", "color_gr"},
      "Colour and magnitude");
  add({"log_mass", "log_mstar", "log_m", "log_stellar_mass", "stellar_mass", "mstar", "mass"},
      {"re_kpc", "size_kpc", "r50_kpc", "r_e", "r_eff", "r50", "r_half", "size", "radius",
       "petroR50_r"},
      "Mass and size");
  for (const std::string& pair : asked) {
    const io::Texts both = io::split(pair, ",");
    if (both.size() != 2 || !add({both[0]}, {both[1]}, "")) {
      fail("`plane` {}: give X,Y, two of the labels' columns of numbers: {}", pair,
           fmt::join(names, ", "));
    }
  }
  return planes;
}

void add_structure(Report& report, const Clustering& clustering) {
  io::Table table = spreads_table(structure_of(*clustering.codes), *clustering.classes);
  const bool any =
      std::ranges::any_of(std::get<io::Integers>(table[2].values), [](Index n) { return n > 0; });
  if (any) {
    report.tables["structure"] = std::move(table);
    note_flags(report, *clustering.codes);
  } else {
    report.notes.emplace_back(
        "structure",
        "The codes carry no structural measurements. Encoding makes them from "
        "the original images, unless it is given `no_measure`.");
  }
  if (any || !report.planes.empty()) {
    report.tables["galaxies"] = sample_table(clustering, report);
  }
}

void add_labels(Report& report, const Clustering& clustering) {
  if (clustering.labels->labels.empty()) {
    report.notes.emplace_back("labels",
                              "With `labels`, the classes are compared here with known types, and "
                              "with your own categories and numbers.");
    return;
  }
  const std::vector<Index> shown = shown_classes(*clustering.classes);
  add_unless_empty(report, "dominance", dominance_table(clustering, shown));
  add_unless_empty(report, "label_columns",
                   spreads_table(clustering.labels->numbers, *clustering.classes));
  if (!add_unless_empty(report, "ttypes", ttypes_table(clustering, shown)) &&
      clustering.labels->categories.empty()) {
    report.notes.emplace_back("labels",
                              "The labels give no ttype, so there is no dominance by type.");
  }
  if (report.planes.empty()) {
    report.notes.emplace_back(
        "labels",
        "No columns have the usual names of a colour and a magnitude, or of a "
        "mass and a size. `plane` X,Y plots any two.");
  }
}

}  // namespace vqmorph
