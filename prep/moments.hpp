#pragma once

#include <cmath>

#include "base/image.hpp"

namespace vqmorph {

/// The elliptical Gaussian that best fits a galaxy's light, in the pixels of its image.
struct AdaptiveMoments {
  double x = NAN;
  double y = NAN;
  double radius = NAN;  ///< Its sigma along the major axis.
  double axis_ratio = NAN;
  double angle = NAN;  ///< Of the major axis, in [0, pi) from the x axis towards the y axis.
};

/// Adaptive second moments (Bernstein & Jarvis 2002) of the galaxy at (x, y) on a sky of zero.
/// No pixel counts for more than 1. The centre moves by at most `leeway`, and the radius is at most
/// `most_radius`.
AdaptiveMoments fit_adaptive_moments(const Image& light, double x, double y, double leeway,
                                     double most_radius);

}  // namespace vqmorph
