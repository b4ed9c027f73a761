#pragma once

#include <cstdint>

#include "base/code_matrix.hpp"
#include "cluster/triangle.hpp"
#include "kernels/backend.hpp"

namespace vqmorph {

/// 4.7 GiB.
inline constexpr Index kMaxMatrixGalaxies = 100'000;

/// Throws if there are too many galaxies for the limit or for this machine.
void require_room_for_matrix(Index galaxies);

/// The mismatches of each pair of galaxies.
Triangle<std::uint8_t> distance_matrix(Backend& backend, const CodeMatrix& codes);

}  // namespace vqmorph
