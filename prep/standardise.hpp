#pragma once

#include "prep/moments.hpp"
#include "prep/prepare.hpp"

namespace vqmorph {

/// The stamp's half-side, in the moments' radii.
inline constexpr double kExtent = 2.7;

/// How far from a galaxy's centre a fault earns it a flag.
inline double surroundings(const AdaptiveMoments& moments) {
  constexpr double kMinPixels = 32;
  return std::max(kExtent * moments.radius, kMinPixels);
}

/// The galaxy at the centre of `image`, without its sky, stretched, laid along the x axis, made
/// rounder and brought to a standard size. Only a fisheye stamp keeps its neighbours.
/// Nothing outside the largest circle about the centre is looked at, so a rotated image gives the
/// same stamp. Throws if nothing in that circle is brighter than the sky. Other bands lose their
/// own sky, and take all else from the first, which keeps the colours.
Findings standardise(const Image& image, bool sky_removed, const Preprocessing& settings,
                     StampSpan stamp, std::span<const Image> other_bands = {});

}  // namespace vqmorph
