#pragma once

#include "base/image.hpp"
#include "base/random.hpp"

namespace vqmorph {

struct Conditions {
  double seeing = 0;        ///< The full width at half maximum of a star's core, in pixels.
  double counts = 0;        ///< From a unit of flux.
  double sky = 0;           ///< Counts in a pixel.
  double wings = 0;         ///< The share of a star's light in a wider Gaussian.
  double correlation = 0;   ///< The sigma of a blur of the noise, as resampling leaves, in pixels.
  double wing_width = 2.5;  ///< Over the core's.
  double halo = 0;          ///< The share in a Gaussian that is twice as wide again.
  double noise = 1;         ///< Over that of the photons.

  /// Of a whole star.
  [[nodiscard]] double fwhm() const;
};

/// An image in counts: the light blurred by the seeing, on the sky, with photon noise. What lies
/// outside `light` is taken to be like its edge.
Image observe(const Image& light, const Conditions& conditions, Random& random);

/// By a Gaussian of this sigma. The image's edge continues outwards.
Image gaussian_blurred(const Image& image, double sigma);

}  // namespace vqmorph
