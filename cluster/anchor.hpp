// What the divisive method takes from the galaxies' traits, if they have any.
#pragma once

#include <span>

#include "base/traits.hpp"
#include "cluster/bisect.hpp"

namespace vqmorph {

/// Late types are the second side, with the chance of the side that is taken as its support.
inline SplitDecision early_or_late(float p_late) {
  return {p_late > 0.5F, std::max<double>(p_late, 1 - p_late)};
}

/// The members' split by `early_or_late`. It has no weights but zeros, and a side may be empty.
Bisection split_by_lateness(const OneHot& space, const Members& members,
                            std::span<const Traits> traits);

/// Whether some are trusted, and their traits scatter more than one galaxy's do from noise alone.
bool varies_beyond_noise(const Members& members, std::span<const Traits> traits);

/// Whether the two sides' mean traits differ by more than noise usually makes them.
bool beats_noise(const Bisection& split, std::span<const Traits> traits);

}  // namespace vqmorph
