#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "cluster/partition.hpp"
#include "pipeline/classes/classifier.hpp"
#include "pipeline/codes.hpp"
#include "pipeline/compute.hpp"

namespace vqmorph {

struct ClassOptions {
  /// By default the first of `cluster_methods`, or with a threshold the first that has one.
  std::string method{};
  Index clusters = 0;  ///< 0 to let the method choose.
  std::optional<double> threshold{};
  std::uint64_t seed = 0;  ///< Of the report's samples. No class depends on it.
  Compute compute{};

  /// Throws an InvalidOption unless they go together.
  [[nodiscard]] ClusterOptions resolved() const;
};

/// Galaxies sorted into classes, and the means of putting others in the same classes.
class Classes {
 public:
  /// All that clustering found. A report needs it, and a saved tree does not keep it.
  struct Fit {
    Codes codes;
    ClassOptions options;
    Partition partition;
    DeviceChoice device;
    std::vector<Traits> traits;  ///< If the codes have any.
    io::Table places;            ///< anomaly, map_x and map_y.
  };

  static Classes fit(Codes codes, const ClassOptions& options = {}, const Observer& observer = {});
  /// From a tree.h5, or from a folder that holds one.
  static Classes load(const io::Path& path);

  /// A row for each galaxy that was clustered: its id, its class from 1, and with some methods its
  /// confidence.
  [[nodiscard]] io::Table members() const;
  /// The same with all else that their codes said of them, unless the classes were loaded.
  [[nodiscard]] io::Table galaxies() const;

  /// A row for each of these galaxies. Throws if their codes are from another model, and notes
  /// it if they are unlike the galaxies that made the classes.
  [[nodiscard]] io::Table assign(const Codes& codes, const Observer& observer = {}) const;

  /// Each galaxy's place on a map. That takes seconds, so the first call's is kept for all later
  /// ones. Throws if the classes were loaded.
  [[nodiscard]] const Places& laid_out(const Layout& layout) const;

  /// As a tree.h5. ClassFolder writes that with the tables and the report.
  void save(const io::Destination& to) const;
  /// The same to a new file, which is not staged.
  void write(const io::Path& path) const;

  [[nodiscard]] const Classifier& classifier() const { return classifier_; }
  /// Throws if the classes were loaded.
  [[nodiscard]] const Fit& fitted() const;

 private:
  Classes() = default;

  struct KeptMap {
    std::mutex mutex;
    std::optional<Places> places;
  };

  Classifier classifier_;
  std::shared_ptr<KeptMap> map_ = std::make_shared<KeptMap>();
  std::shared_ptr<const Fit> fit_;
  /// If they were loaded.
  io::Table loaded_members_;
  std::string loaded_bytes_;
};

}  // namespace vqmorph
