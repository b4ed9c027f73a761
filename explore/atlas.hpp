#pragma once

#include <functional>

#include "explore/descriptors.hpp"

namespace vqmorph {

/// Lays out a few thousand descriptors on a plane, as t-SNE does: x and y of each in turn.
using Layout = std::function<std::vector<float>(const Descriptors&)>;

/// Places on a map.
struct Places {
  io::Reals x;
  io::Reals y;
};

/// Where galaxies lie among those of a sample, and how far from them. It uses no measurement, so
/// codes that were made without them get the same results.
struct Atlas {
  DescriptorSpace space;
  Descriptors sample;
  std::vector<float> map_axes;  ///< The first two principal axes of those.
  float usual_distance = 1;     ///< The median of the sample's own distances to their neighbours.

  static Atlas fit(const io::CodesFile& galaxies);

  /// The mean distance to the nearest of the sample, over the usual one, times the chance that the
  /// image is of a galaxy. `described` is from `space`.
  [[nodiscard]] io::Reals anomaly(const io::CodesFile& galaxies,
                                  const Descriptors& described) const;
  [[nodiscard]] Places principal_components(const Descriptors& described) const;
  /// Lays out a sample of the galaxies, and puts each other one among its nearest in that.
  [[nodiscard]] Places lay_out(const io::CodesFile& galaxies, const Layout& layout) const;

  /// anomaly, map_x and map_y.
  [[nodiscard]] io::Table columns(const io::CodesFile& galaxies) const;
};

/// Rows by falling anomaly: of the galaxies that have flag 32, or of those that do not.
std::vector<Index> strangest_rows(const io::CodesFile& galaxies, std::span<const double> anomaly,
                                  bool flagged, Index count);

}  // namespace vqmorph
