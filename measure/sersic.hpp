#pragma once

#include "measure/aperture.hpp"

namespace vqmorph {

inline constexpr double kMinSersicIndex = 0.2;
inline constexpr double kMaxSersicIndex = 10;

/// Lengths are in the image's pixels.
struct SersicStart {
  Ellipse shape;
  double half_light_radius;
  double index;
  double reach;   ///< The half-side of the square that is fitted.
  double noise;   ///< Of a pixel.
  double seeing;  ///< Full width at half maximum of a Gaussian; 0 to fit that too.
};

/// The index of the one elliptical profile, on a flat sky, that fits the light best.
double fit_sersic_index(const Image& light, const SersicStart& start);

}  // namespace vqmorph
