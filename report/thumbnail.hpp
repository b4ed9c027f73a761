#pragma once

#include <span>

#include "base/picture.hpp"
#include "io/images/stamps.hpp"

namespace vqmorph {

inline constexpr Index kThumbnailSide = 96;

/// The galaxy as it was observed, framed to its size and stretched to its own peak. A FITS image
/// has its first row at the bottom, as FITS viewers draw it. Throws if the stamp cannot be used.
Picture draw_thumbnail(const io::Stamp& stamp);

/// A prepared stamp, from black at `low` to white at `high`, with its first row at the bottom.
Picture draw_stamp(std::span<const float> stamp, double low, double high);

}  // namespace vqmorph
