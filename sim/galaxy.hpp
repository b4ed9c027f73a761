// A simulated galaxy, as the numbers that describe it. docs/simulator.md explains the model.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "base/random.hpp"

namespace vqmorph {

/// An elliptical Sersic profile. Lengths are in pixels, and positions from the image's centre.
struct Sersic {
  double flux = 0;
  double radius = 1;  ///< Holds half of the light, along the major axis.
  double index = 1;
  double axis_ratio = 1;
  double angle = 0;
  double x = 0;
  double y = 0;
};

// The parts of a disc lie in its plane. Their lengths are in the disc's half-light radii, and a
// strength is a brightness over that of the smooth disc in the same place.

/// A piece of a logarithmic spiral.
struct Arm {
  double strength = 0;
  double phase = 0;  ///< The azimuth at which it starts.
  double inner_radius = 0.3;
  double outer_radius = 3;
  double winding = 3;  ///< 1 / tan(pitch). Its sign is the handedness.
  double bend = 0;     ///< The change of the winding with the logarithm of the radius.
  double width = 0.12;
};

struct Bar {
  double strength = 0;  ///< At its ends.
  double length = 1;    ///< From the centre.
  double width = 0.2;   ///< A Gaussian's sigma, as a share of the length.
  double phase = 0;
  double slope = 1;   ///< It is e^slope times as bright at the centre as at the ends.
  double ansae = 0;   ///< Knots at its ends, against the bar there.
  double lens = 0;    ///< The strength of an oval plateau around it.
  double desert = 0;  ///< The share of the disc's light beside it that is swept away.
  double lens_axis_ratio = 1;
};

struct Ring {
  double strength = 0;
  double radius = 1;
  double width = 0.1;  ///< As a share of the radius.
  double axis_ratio = 1;
  double phase = 0;
  double gap = 0;  ///< The share of the disc's light that is missing just inside it.
};

/// Its axis ratio is the cosine of its inclination, and its flux is that of the smooth part.
struct Disc : Sersic {
  double thickness = 0;  ///< The scale height.
  double edge = 9;       ///< Beyond this radius it fades faster.
  double lopsidedness = 0;
  double warp = 0;  ///< The height of its plane at twice the half-light radius.
  std::vector<Arm> arms{};
  Index main_arms = 0;  ///< The others, which follow these, are spurs.
  Bar bar{};
  std::vector<Ring> rings{};
  double flocculence = 0;  ///< The scatter of the logarithm of its light, in sheared streaks.
  double patchiness = 0;   ///< The same, in round patches.
  double knots = 0;        ///< The share of its light that is in star-forming regions.
  double dust = 0;         ///< The optical depth at its centre, seen face on.
  std::uint64_t seed = 0;  ///< Of the streaks, patches and knots.
};

/// Tides pull the whole of a galaxy's light out of shape.
struct Tides {
  double distortion = 0;  ///< About how far light at the half-light radius moves, in those radii.
  double debris = 0;      ///< The flux in tails, plumes and shells.
  std::uint64_t seed = 0;
};

/// A galaxy's light before the telescope. Its components' fluxes add up to about 1.
struct Galaxy {
  std::string_view type;  ///< E, S0, eSp, lSp or Irr.
  int ttype = 0;
  Sersic bulge;
  Sersic envelope;  ///< Outer light of another shape: a halo, or a thick disc.
  Disc disc;
  std::vector<Sersic> clumps;
  Tides tides;

  /// The component that sets its size and shape.
  [[nodiscard]] const Sersic& body() const { return disc.flux > 0 ? disc : bulge; }
  /// As it looks: an inclined disc keeps its thickness.
  [[nodiscard]] double axis_ratio() const;
};

/// Giant star-forming regions, as in dwarfs and in young discs, with about this flux in all.
void add_clumps(Galaxy& galaxy, Index count, double flux, Random& random);

/// Of any type, inclination and angle, alone and undisturbed. Its body has this half-light radius
/// and centre.
Galaxy draw_galaxy(Random& random, double radius, double x = 0, double y = 0);

}  // namespace vqmorph
