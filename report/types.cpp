#include "report/types.hpp"

#include "cluster/names.hpp"
#include "report/statistics.hpp"

namespace vqmorph {
namespace {

using Counts = std::vector<std::pair<std::string, Index>>;

io::Table shares_table(const char* key, const Counts& counts, Index total) {
  using Count = Counts::value_type;
  return {io::column_of<io::Texts>(key, counts, &Count::first),
          io::column_of<io::Integers>("galaxies", counts, &Count::second),
          io::column_of<io::Reals>("fraction", counts,
                                   [=](const Count& count) {
                                     return static_cast<double>(count.second) /
                                            static_cast<double>(total);
                                   }),
          io::column_of<io::Reals>("fraction_error", counts, [=](const Count& count) {
            return fraction_error(count.second, total);
          })};
}

}  // namespace

io::Table named_classes(const Partition& classes, std::span<const Traits> traits) {
  if (traits.empty()) {
    return {};
  }
  std::vector<Traits> means;
  io::Integers flagged;
  for (const Members& rows : members_of(classes)) {
    means.push_back(mean_traits(traits, rows));
    flagged.push_back(std::ranges::count_if(rows, [&](Index row) { return !traits[row].trusted; }));
  }
  return {{"flagged", std::move(flagged)}, {"name", name_classes(means)}};
}

void add_types(Report& report, const Clustering& clustering) {
  const std::span<const Traits> traits = clustering.traits;
  if (traits.empty()) {
    report.notes.emplace_back("types",
                              "These codes carry no types. The default recipe gives them.");
    return;
  }
  std::map<std::string, Index> by_type;
  for (const Traits& galaxy : traits) {
    ++by_type[std::string(type_of(galaxy))];
  }
  Counts types(by_type.begin(), by_type.end());
  std::ranges::sort(types, {},
                    [](const auto& count) { return std::pair(-count.second, count.first); });
  report.tables["types"] = shares_table("type", types, std::ssize(traits));

  Counts features;
  for (const Trait trait : {Trait::kLate, Trait::kEdgeOn, Trait::kBar, Trait::kRing, Trait::kMerger,
                            Trait::kDisturbed, Trait::kFeatured, Trait::kClumpy}) {
    if (std::isnan(traits.front()[trait])) {
      continue;
    }
    features.emplace_back(column_of(trait).name,
                          std::ranges::count_if(traits, [=](const Traits& galaxy) {
                            return galaxy.trusted && galaxy.has(trait);
                          }));
  }
  if (const Index trusted = std::ranges::count_if(traits, &Traits::trusted); trusted > 0) {
    report.tables["features"] = shares_table("feature", features, trusted);
  }
}

}  // namespace vqmorph
