#pragma once

#include "base/traits.hpp"
#include "sim/mock.hpp"

namespace vqmorph {

/// What a network should say of this image. A bar, a ring or an arm counts only as far as it could
/// be seen, so most traits are ramps from 0 to 1 and not steps.
Traits true_traits(const Mock& mock, Quality quality);

inline Traits true_traits(const Mock& mock) { return true_traits(mock, mock.quality()); }

/// Whether the galaxy has each feature, whatever its image shows: over 0.5 if so. A bar or a ring
/// that is short or weak is NaN, since the simulations have far more of those than people count.
Traits presence(const Mock& mock);

}  // namespace vqmorph
