// What a taught network says of a galaxy. sim/lesson.cpp gives each its meaning.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "base/columns.hpp"
#include "base/error.hpp"
#include "base/index.hpp"

namespace vqmorph {

/// A model names its outputs, and may have any of these in any order.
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
  /// The models of version 0.2 lack the rest.
  kFeatured,
  kClumpy,
  kResolution,
  kDepth,
};

inline constexpr Index kTraitCount = std::ssize(kTraitColumns);
inline constexpr Index kShapeTraitCount = 14;
/// With so many of the first, a galaxy has a type.
inline constexpr Index kTypeTraitCount = 16;

constexpr const TraitColumn& column_of(Trait trait) {
  return kTraitColumns.at(static_cast<std::size_t>(trait));
}

/// Whether a column of this name is one that a taught network gives.
inline bool is_taught_column(std::string_view name) {
  return name == "type" || name == "novelty" ||
         std::ranges::any_of(kTraitColumns, [&](const TraitColumn& column) {
           return column.shown && column.name == name;
         });
}

/// Throws an InvalidOption unless each name is that of one column, and comes once.
inline std::vector<Trait> traits_named(std::span<const std::string> names) {
  std::vector<Trait> traits;
  for (const std::string& name : names) {
    const auto* found = std::ranges::find_if(
        kTraitColumns, [&](const TraitColumn& column) { return column.name == name; });
    if (found == kTraitColumns.end() || std::ranges::count(names, name) > 1) {
      fail<InvalidOption>(
          "'outputs' has {}{}", name,
          found == kTraitColumns.end() ? ", which the simulations cannot teach" : " twice");
    }
    traits.push_back(static_cast<Trait>(found - kTraitColumns.begin()));
  }
  return traits;
}

/// One that a model does not give is NaN.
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
