// The point-spread function (PSF), in the form that the back ends take.
#pragma once

#include <array>

namespace vqmorph {

/// A sum of Gaussians, before the pixels have blurred it. Lengths are in pixels.
struct Psf {
  static constexpr int kParts = 4;

  struct Part {
    float weight = 0;  ///< They sum to 1.
    float xx = 0;
    float xy = 0;
    float yy = 0;
    float x = 0;  ///< These two are its centre, from that of the PSF's core.
    float y = 0;
  };

  std::array<Part, kParts> parts{};
  float fwhm = 0;
  bool guessed = false;  ///< Nothing was known of it.
  /// These two are standard deviations of the logarithm of its width: how far a fit may change
  /// that, and how wrong it may still be afterwards.
  float freedom = 0;
  float doubt = 0;
};

}  // namespace vqmorph
