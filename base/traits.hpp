// What a taught network says of a galaxy. sim/lesson.cpp gives each its meaning.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

#include "base/index.hpp"

namespace vqmorph {

/// In the order of a model's outputs, which released models fix.
enum class Trait : std::uint8_t {
  kLate,
  kEdgeOn,
  kBar,
  kRing,
  kMerger,
  kDisturbed,
  kSpiral,
  kIrregular,
  kDisc,  ///< It helps the teaching, but has no column: it takes real ellipticals for discs.
  kDust,
  kStage,
  kBulge,
  kFlattening,
  kOpenness,
  /// These two describe the image, and all the others the galaxy's shape.
  kArtefact,
  kUnclear,
};

inline constexpr Index kTraitCount = 16;
inline constexpr Index kShapeTraitCount = 14;

/// A trait runs from 0 to 1, and its column from `low` to `high`.
struct TraitColumn {
  std::string_view name;
  double low = 0;
  double high = 1;
};

inline constexpr std::array<TraitColumn, kTraitCount> kTraitColumns{{{"p_late"},
                                                                     {"p_edge_on"},
                                                                     {"p_bar"},
                                                                     {"p_ring"},
                                                                     {"p_merger"},
                                                                     {"p_disturbed"},
                                                                     {"p_spiral"},
                                                                     {"p_irregular"},
                                                                     {""},
                                                                     {"p_dust_lane"},
                                                                     {"stage", -5, 10},
                                                                     {"bulge"},
                                                                     {"flattening"},
                                                                     {"open_arms"},
                                                                     {"p_artefact"},
                                                                     {"p_unclear"}}};

/// Whether a column of this name is one that a taught network gives.
inline bool is_taught_column(std::string_view name) {
  return name == "type" || name == "novelty" ||
         (!name.empty() && std::ranges::count(kTraitColumns, name, &TraitColumn::name) > 0);
}

struct Traits {
  std::array<float, kTraitCount> values{};
  bool trusted = true;  ///< It does not have the flag kUntrusted.

  [[nodiscard]] float& operator[](Trait trait) { return values[static_cast<std::size_t>(trait)]; }
  [[nodiscard]] float operator[](Trait trait) const {
    return values[static_cast<std::size_t>(trait)];
  }
  /// Whether it is more likely than not.
  [[nodiscard]] bool has(Trait trait) const { return (*this)[trait] > 0.5F; }
};

}  // namespace vqmorph
