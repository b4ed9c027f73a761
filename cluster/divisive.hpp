#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/code_matrix.hpp"
#include "base/observer.hpp"
#include "base/traits.hpp"
#include "cluster/tree.hpp"

namespace vqmorph {

/// A galaxy's place in a hierarchy.
struct Placement {
  Index cluster = 0;
  double confidence = 1;  ///< The product of the supports of the splits on its way there.
};

/// When the method chooses the number of classes, a split must gain more than this.
inline constexpr double kMinGain = 0.003;

/// The best bisection of a class, which was not made.
struct NextSplit {
  double gain = 0;
  bool lopsided = false;  ///< One side would be too small a class.
  bool noise = false;     ///< Its sides' traits are too alike.
};

/// Splits in the order in which they were made. Node 0 is all the galaxies, and split s makes nodes
/// 2s + 1 and 2s + 2. The first K - 1 splits give the K classes that asking for K does.
struct Hierarchy {
  std::vector<Index> divided;   ///< The node that each split divides.
  std::vector<double> gains{};  ///< The share of the whole scatter that each removes.
  std::vector<Index> sizes{};   ///< Of each node.
  Index alphabet = 0;
  /// splits x positions x alphabet. Empty if that is over Centres::kMaxShares.
  std::vector<float> weights{};
  std::vector<NextSplit> next{};  ///< Of each node that is a class.
  /// From here on, of galaxies that have traits. Whether the first split is by p_late.
  bool anchored = false;
  /// The most support that each split can give: a boundary is no surer than its few galaxies allow.
  std::vector<float> ceilings{};

  /// For each node, the split that divides it, or -1.
  [[nodiscard]] std::vector<Index> splits() const;
  /// Whether each split divides a node that exists and is still whole.
  [[nodiscard]] bool is_tree() const;

  /// The nodes that are classes, from left to right.
  [[nodiscard]] std::vector<Index> leaves() const;

  /// For each node, its class, from 1; 0 if it was divided.
  [[nodiscard]] std::vector<Index> numbers() const;

  /// For each class, A or B for each side taken on the way down to it.
  [[nodiscard]] std::vector<std::string> paths() const;

  /// Sends each galaxy down the splits. It needs the weights and, if it is `anchored`, their
  /// traits. One that is not trusted gets a confidence of 0.
  [[nodiscard]] std::vector<Placement> place(const CodeMatrix& codes,
                                             std::span<const Traits> traits = {}) const;
};

struct DivisiveClusters {
  Hierarchy hierarchy;
  std::vector<Members> clusters;    ///< Left to right.
  std::vector<double> confidences;  ///< Of each galaxy.
};

/// Throws if there are too many galaxies for the method or for this machine.
void require_room_to_divide(Index galaxies);

/// Bisects, each time, the class whose bisection gains most, until there are `count`. With a count
/// of 0 it chooses: docs/classes.md gives the rule. Identical codes must be neighbouring rows.
/// With `traits`, early and late types part first, and those not trusted only follow the splits.
DivisiveClusters cluster_divisively(const CodeMatrix& codes, Index count,
                                    const Observer& observer = {},
                                    std::span<const Traits> traits = {});

}  // namespace vqmorph
