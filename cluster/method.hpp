#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/observer.hpp"
#include "cluster/class_tree.hpp"
#include "cluster/divisive.hpp"
#include "cluster/linkage.hpp"

namespace vqmorph {

/// An array that a method leaves in the tree's file.
struct Dataset {
  std::string name;
  std::variant<std::vector<Index>, std::vector<double>, std::vector<std::string>> values;
  Index columns = 0;  ///< If it is a matrix of reals.
};

/// What a method is given. The galaxies are sorted by code, so that no tie depends on the order of
/// the input.
struct ClusterJob {
  Backend* backend;
  CodeMatrix codes;
  CodeMatrix rotated;   ///< If the method needs them.
  const Members* rows;  ///< Each galaxy's row in the input.
  Index clusters;       ///< 0 to let the method choose.
  double threshold;
  const Observer* observer;
  std::vector<Traits> traits{};  ///< If the galaxies have any.

  /// Reports a linkage's passes to the observer.
  [[nodiscard]] LinkOptions link_options() const;
};

/// What a method finds.
struct Division {
  std::vector<Members> clusters;     ///< Left to right.
  ClassTree tree;                    ///< Down to those.
  std::vector<double> confidence{};  ///< Of each galaxy, if the method has one.
  /// If it has splits by which to assign new galaxies. Otherwise the nearest centre does.
  std::optional<Hierarchy> hierarchy{};
  std::vector<Dataset> datasets{};
};

/// A way of clustering. methods/list.hpp names those that there are.
struct ClusterMethod {
  std::string_view name;
  Division (*divide)(const ClusterJob&);
  /// Throws if there are too many galaxies for it or for this machine.
  void (*require_room)(Index galaxies);
  bool uses_backend = true;
  bool needs_rotated = false;
  /// Set if a threshold, and not the user, decides the number of classes. It is the default one.
  std::optional<double> threshold{};
};

/// The default comes first.
const std::vector<ClusterMethod>& cluster_methods();
/// Throws an InvalidOption if there is none.
const ClusterMethod& cluster_method_named(std::string_view name);

}  // namespace vqmorph
