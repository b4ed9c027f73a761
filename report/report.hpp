#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "base/picture.hpp"
#include "io/files.hpp"
#include "io/tables/table.hpp"

namespace vqmorph {

/// All that report.html shows. Its scripts, in report/page/, draw what there is and leave out the
/// rest.
struct Report {
  /// More would pass 20 MB, and no one would look through them.
  static constexpr Index kMaxClasses = 100;
  static constexpr Index kMaxTips = 200;
  static constexpr Index kMaxPoints = 3000;
  static constexpr std::array kTables{
      "checks",   "codebook",        "dependence", "dominance", "galaxies",   "label_columns",
      "members",  "reconstructions", "nuisance",   "stability", "structure",  "training",
      "tree",     "ttypes",          "types",      "features",  "categories", "map",
      "strangest"};

  std::string summary = "{}";  ///< JSON.
  io::Table classes{};         ///< The rows of classes.csv that are shown.
  std::map<std::string, io::Table> tables{};
  std::map<std::string, Picture> pictures{};
  /// For a section, what it lacks and why.
  std::vector<std::pair<std::string, std::string>> notes{};
  /// Pairs of columns of the labels, x and then y, with a title.
  std::vector<std::array<std::string, 3>> planes{};
};

/// The paths of all the files that it may write.
std::vector<io::Path> report_files();

/// Writes report.html, and each table as tables/NAME.csv.
void write_report(const io::Path& folder, const Report& report);

}  // namespace vqmorph
