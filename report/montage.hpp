#pragma once

#include <span>
#include <vector>

#include "base/picture.hpp"

namespace vqmorph {

/// Thumbnails of one cluster.
using Tiles = std::vector<const Picture*>;

inline constexpr Index kMontageColumns = 8;
inline constexpr Index kMontageTiles = 4 * kMontageColumns;

/// A grid, with a gap for each tile that is null.
Picture draw_montage(const Tiles& tiles);

/// One numbered row for each cluster, with its first stamps.
Picture draw_overview(std::span<const Tiles> clusters);

}  // namespace vqmorph
