#pragma once

#include "io/images/stamps.hpp"
#include "io/results/json.hpp"

namespace vqmorph {

/// One galaxy's own pixels and the residual of its fit, for the explorer's page to stretch.
struct CloseUp {
  /// The levels of its light, the compass, the pixels' scale, and where `image` and `residual` lie.
  io::Json about;
  std::vector<float> pixels;  ///< The planes of those two, less the sky, as the file orders them.
};

/// Of the middle 1,024 pixels at most. Throws an UnusableGalaxy if there is nothing to show.
CloseUp close_up_of(io::Stamp stamp);

}  // namespace vqmorph
