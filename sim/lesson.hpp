#pragma once

#include "base/traits.hpp"
#include "sim/mock.hpp"

namespace vqmorph {

/// What a network should say of this image. A bar, a ring or an arm counts only as far as it could
/// be seen, so most traits are ramps from 0 to 1 and not steps.
Traits true_traits(const Mock& mock, Quality quality);

inline Traits true_traits(const Mock& mock) { return true_traits(mock, mock.quality()); }

/// What a sharp, deep image from the same direction would show.
inline Traits ideal_traits(const Mock& mock) { return true_traits(mock, {100, 1e5}); }

}  // namespace vqmorph
