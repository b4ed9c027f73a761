#pragma once

#include <optional>

#include "cluster/accuracy.hpp"
#include "pipeline/report/illustrations.hpp"

namespace vqmorph {

/// The explorer's file in a folder of classes, unless the user names another.
inline constexpr const char* kLabelsName = "labels.csv";

/// A row for each class: its size, its name and, with labels, its types. classes.csv adds medians.
io::Table describe_classes(const Classes& classes, const Labels& labels = {});

/// The codes file that a folder of classes was made from. Throws if it is not where it was.
io::Path codes_of_folder(const io::Path& folder);

/// It refers to both.
Clustering clustering_of(const Classes& classes, const io::LabelTable& labels);

/// The results of a clustering as a folder: clusters.csv and .fits, classes.csv, tree.h5,
/// summary.json, the montages and report.html.
class ClassFolder {
 public:
  struct Summary {
    io::Table classes;  ///< A row a class: its size and, with labels, its types.
    std::optional<EarlyLateScore> score;
  };

  /// Make it before the classes are fitted: it throws now if the results could not be written, or
  /// if something that the options name is wrong.
  ClassFolder(const io::Destination& folder, const Codes& codes, const ReportOptions& options = {},
              Observer observer = {});

  /// The classes must have been fitted to those codes. Call it once.
  Summary write(const Classes& classes);

 private:
  Observer observer_;
  std::string ids_checksum_;
  io::Path labels_path_;
  io::LabelTable labels_;
  std::optional<Codes> other_codes_;
  Illustrations illustrations_;
  io::Outputs outputs_;
};

}  // namespace vqmorph
