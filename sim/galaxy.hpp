#pragma once

#include <string_view>
#include <vector>

#include "base/random.hpp"

namespace vqmorph {

/// An elliptical Sersic profile. Lengths are in pixels, and positions from the stamp's centre.
struct Sersic {
  double flux = 0;
  double radius = 1;  ///< Holds half of the light, along the major axis.
  double index = 1;
  double axis_ratio = 1;
  double angle = 0;
  double x = 0;
  double y = 0;
};

/// Logarithmic spiral arms, as a modulation of the disc.
struct Arms {
  int count = 0;
  double strength = 0;
  double winding = 0;  ///< 1 / tan(pitch); its sign is the handedness.
  double phase = 0;
  double inner_radius = 1;
};

/// A galaxy's light before the telescope. Its components' fluxes add up to about 1.
struct Galaxy {
  std::string_view type;  ///< E, S0, eSp, lSp or Irr.
  int ttype = 0;
  Sersic bulge;
  Sersic disc;
  Sersic bar;
  Arms arms;
  std::vector<Sersic> clumps;
  std::vector<Sersic> companions;  ///< Stars and small galaxies that happen to be near.
};

/// Each of the five types is equally likely. Sizes, angles and inclinations are random for all.
Galaxy draw_galaxy(Random& random);

}  // namespace vqmorph
