// Bringing a galaxy's bands onto one grid of pixels.
#pragma once

#include <functional>

#include "io/images/bands.hpp"
#include "io/images/stamps.hpp"

namespace vqmorph::io {

/// The pixels of `band` on those of `grid`, with its flux conserved. Where either has no WCS, they
/// must be of one size already, or it throws a BadFile.
Image regridded(const Stamp& band, const Stamp& grid);

/// Gives the stamp its pixels, and its other bands and colours on the same grid. `read` gives one
/// band, and may throw a BadFile. A galaxy can do without its colours.
void stack_bands(Stamp& stamp, const BandChoice& choice, const std::function<Stamp(Index)>& read);

}  // namespace vqmorph::io
