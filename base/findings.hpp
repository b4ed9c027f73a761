// What is measured of one galaxy's image. These pass between the host and a back end.
#pragma once

#include <cmath>

#include "base/flags.hpp"
#include "base/index.hpp"

namespace vqmorph {

struct Sky {
  double level = 0;
  double sigma = 0;
};

/// The elliptical Gaussian that best fits a galaxy's light, in the pixels of its image.
struct AdaptiveMoments {
  double x = NAN;
  double y = NAN;
  double radius = NAN;  ///< Its sigma along the major axis.
  double axis_ratio = NAN;
  double angle = NAN;  ///< Of the major axis, in [0, pi) from the x axis towards the y axis.
};

/// A standardised stamp's half-side, in the moments' radii.
inline constexpr double kExtent = 2.7;

/// How far from a galaxy's centre a fault earns it a flag.
VQ_HOST_DEVICE inline double surroundings(const AdaptiveMoments& moments) {
  constexpr double kMinPixels = 32;
  return fmax(kExtent * moments.radius, kMinPixels);
}

/// What preparing a galaxy learns of it, so that measuring and drawing it need not start again.
struct Findings {
  AdaptiveMoments moments{};  ///< If the method measures them; in the pixels of the view.
  Flags flags = 0;
  Sky sky{};        ///< As the method estimates it.
  double peak = 1;  ///< The galaxy's, above that sky. It is 0 if the image is blank.
};

/// docs/measurements.md defines these. Lengths are in pixels, and what cannot be measured is NaN.
struct Structure {
  double concentration = NAN;
  double asymmetry = NAN;
  double smoothness = NAN;
  double gini = NAN;
  double m20 = NAN;
  double half_light_radius = NAN;
  double axis_ratio = NAN;
  double position_angle = NAN;  ///< Degrees in [0, 180), from the x axis towards the y axis.
  double sersic_index = NAN;
  double petrosian_radius = NAN;
  double flux = NAN;

  double sersic_index_error = NAN;
  double sersic_radius = NAN;
  double sersic_radius_error = NAN;
  double sersic_axis_ratio = NAN;
  double sersic_axis_ratio_error = NAN;
  double sersic_flux = NAN;
  double sersic_flux_error = NAN;
  double sersic_position_angle = NAN;
  double centre_x = NAN;
  double centre_y = NAN;
  double sky = NAN;
  double seeing = NAN;
  double signal_to_noise = NAN;
  double log_widening = NAN;  ///< Of the PSF, by the fit.
  double bulge_fraction = NAN;
  double bulge_fraction_error = NAN;

  double magnitude = NAN;  ///< The host sets these, from the image's calibration.
  double magnitude_error = NAN;
  double pixel_scale = NAN;
  double sersic_radius_arcsec = NAN;
  double half_light_radius_arcsec = NAN;
  double petrosian_radius_arcsec = NAN;
  double sky_position_angle = NAN;
  double centre_ra = NAN;
  double centre_dec = NAN;

  bool reliable = false;  ///< It is resolved, inside the image, and has one clear profile.
  bool faint = false;     ///< Its typical pixel is near the noise.
};

}  // namespace vqmorph
