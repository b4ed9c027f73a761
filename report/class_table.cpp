#include "report/class_table.hpp"

#include <fmt/format.h>

#include "report/statistics.hpp"

namespace vqmorph {
namespace {

io::Json as_json(const Agreement& agreement) {
  return {{"accuracy", agreement.accuracy}, {"balanced", agreement.balanced}};
}

}  // namespace

io::Table class_table(const std::vector<ClusterProfile>& profiles, bool labelled) {
  using Profile = ClusterProfile;
  io::Table table{io::counting_column("cluster", std::ssize(profiles)),
                  io::column_of<io::Integers>("size", profiles, &Profile::size)};
  double galaxies = 0;
  for (const Profile& profile : profiles) {
    galaxies += static_cast<double>(profile.size);
  }
  table.push_back(io::column_of<io::Reals>("fraction", profiles, [&](const Profile& profile) {
    return static_cast<double>(profile.size) / galaxies;
  }));
  table.push_back(io::column_of<io::Reals>("fraction_error", profiles, [&](const Profile& profile) {
    return fraction_error(profile.size, static_cast<Index>(galaxies));
  }));
  if (!labelled) {
    return table;
  }
  const auto add_reals = [&](const std::string& name, auto property) {
    table.push_back(io::column_of<io::Reals>(name, profiles, property));
  };
  table.push_back(io::column_of<io::Integers>("labelled", profiles, &Profile::labelled));
  add_reals("late", &Profile::late_fraction);
  add_reals("ttype", &Profile::mean_ttype);
  for (std::size_t type = 0; type < kTypeNames.size(); ++type) {
    add_reals(fmt::format("D_{}", kTypeNames.at(type)),
              [=](const Profile& profile) { return profile.dominance.at(type); });
  }
  add_reals("barred", &Profile::barred_fraction);
  add_reals("D_bar", &Profile::barred_dominance);
  add_reals("D_nobar", &Profile::unbarred_dominance);
  table.push_back(io::column_of<io::Texts>("bar", profiles, &Profile::bar));
  table.push_back(io::column_of<io::Texts>("types", profiles, &Profile::types));
  return table;
}

io::Json as_json(const EarlyLateScore& score) {
  return {{"early", score.early},
          {"late", score.late},
          {"majority_baseline", score.majority_baseline},
          {"in_sample", as_json(score.in_sample)},
          {"held_out", as_json(score.held_out)}};
}

std::string format_score(const EarlyLateScore& score) {
  return fmt::format(
      "\nearly/late         in sample  held out  baseline\n"
      "accuracy           {:9.3f}  {:8.3f}  {:8.3f} (the majority: {} early, {} late)\n"
      "balanced accuracy  {:9.3f}  {:8.3f}     0.500 (chance)\n",
      score.in_sample.accuracy, score.held_out.accuracy, score.majority_baseline, score.early,
      score.late, score.in_sample.balanced, score.held_out.balanced);
}

}  // namespace vqmorph
