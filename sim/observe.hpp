#pragma once

#include "base/image.hpp"
#include "sim/galaxy.hpp"

namespace vqmorph {

/// Of a simulated image, in pixels.
inline constexpr Index kSimulatedSide = 64;

struct Conditions {
  double seeing = 0;  ///< Full width at half maximum, in pixels.
  double counts = 0;  ///< From the whole galaxy.
  double sky = 0;     ///< Counts in a pixel.
};

/// Those of a bright galaxy in a ground-based survey.
Conditions draw_conditions(Random& random);

/// A stamp in counts: the galaxy blurred by Gaussian seeing, on the sky, with photon noise.
Image observe(const Galaxy& galaxy, const Conditions& conditions, Random& random);

}  // namespace vqmorph
