#pragma once

#include "sim/galaxy.hpp"

namespace vqmorph {

/// Makes some galaxies of kinds that the nearby Hubble sequence has few of: clumpy young discs,
/// late discs with no structure, and lenticulars that are mostly bulge.
void vary(Galaxy& galaxy, Random& random);

}  // namespace vqmorph
