#pragma once

#include <vector>

#include "base/code_matrix.hpp"
#include "cluster/join.hpp"
#include "kernels/backend.hpp"

namespace vqmorph::sparse {

/// With 255 positions a sum over all pairs is then 1e18, and fits 63 bits.
inline constexpr Index kMaxGalaxies = 4'000'000;

/// Throws, before allocating, if there are too many galaxies for the limit or for this machine.
void require_room(Index galaxies);

/// Ward or average linkage with no distance matrix. It is the tree of always merging the lowest
/// pair and, of equal pairs, the one whose first rows come first. `neighbours` kept for each galaxy
/// trades memory for passes, and changes no result; 0 chooses.
std::vector<Join> link(Backend& backend, const CodeMatrix& codes, bool ward,
                       const LinkObserver& observe, Index neighbours);

}  // namespace vqmorph::sparse
