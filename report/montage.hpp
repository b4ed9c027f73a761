#pragma once

#include <span>
#include <vector>

#include "base/picture.hpp"

namespace vqmorph {

/// Prepared stamps of one cluster.
using Tiles = std::vector<std::span<const float>>;

inline constexpr Index kMontageColumns = 8;
inline constexpr Index kMontageTiles = 4 * kMontageColumns;

/// A grid of up to kMontageTiles stamps at twice their size, each with its first row at the bottom
/// as FITS viewers draw it, under an asinh stretch.
Picture draw_montage(const Tiles& tiles);

/// One numbered row for each cluster, with its first stamps.
Picture draw_overview(std::span<const Tiles> clusters);

}  // namespace vqmorph
