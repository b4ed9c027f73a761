#pragma once

#include <span>

#include "base/picture.hpp"
#include "prep/prepare.hpp"

namespace vqmorph {

inline constexpr Index kThumbnailSide = 96;

/// The galaxy as it was observed, framed to its size and stretched to its own peak. A FITS image
/// has its first row at the bottom, as FITS viewers draw it. A picture that is not `linear` in flux
/// is stretched less. Throws an UnusableGalaxy if there is nothing to show. `colours` are red,
/// green and blue on the same pixels, or none.
Picture draw_thumbnail(Observation galaxy, bool linear, bool top_down,
                       std::span<const Image> colours = {});

/// The first band of a prepared stamp, from black at `low` to white at `high`, with its first row
/// at the bottom.
Picture draw_stamp(std::span<const float> stamp, StampShape shape, double low, double high);

}  // namespace vqmorph
