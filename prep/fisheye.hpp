#pragma once

#include "base/stamp_shape.hpp"
#include "prep/moments.hpp"

namespace vqmorph {

/// Resamples one band of a stamp as a fisheye lens would: finely at the galaxy's centre, where bars
/// are, and coarsely at the rim, where partners and tails are. The major axis lies along x, and the
/// galaxy loses half of its flattening.
void resample_fisheye(const Image& light, const AdaptiveMoments& moments, StampSpan stamp,
                      Index band);

}  // namespace vqmorph
