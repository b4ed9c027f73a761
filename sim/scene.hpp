#pragma once

#include <optional>

#include "base/image.hpp"
#include "sim/galaxy.hpp"

namespace vqmorph {

/// All that lies in one image. Fluxes are in units of the galaxy's.
struct Scene {
  Galaxy galaxy;
  std::optional<Galaxy> partner{};  ///< A second galaxy, which may be merging with it.
  double partner_flux = 0;
  std::vector<Sersic> field{};  ///< Stars and small galaxies that happen to be near.

  /// Of the two galaxies' centres, over the mean of their half-light radii.
  [[nodiscard]] double separation() const;
};

/// A star is a Sersic profile of this radius, which the seeing then spreads.
inline constexpr double kStarRadius = 0.3;

/// A galaxy of this half-light radius at the centre of an image of this side.
Scene draw_scene(Random& random, double radius, Index side);

/// With no seeing and no noise.
Image render(const Scene& scene, Index side);

}  // namespace vqmorph
