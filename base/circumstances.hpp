#pragma once

#include <array>
#include <cmath>

namespace vqmorph {

/// What is known of a galaxy's image that its stamp no longer shows. NaN is unknown.
struct Circumstances {
  double radius = NAN;  ///< Of its adaptive moments, in the image's pixels.
  double axis_ratio = NAN;
  double signal_to_noise = NAN;  ///< Its peak, over the noise of a pixel.
  double seeing = NAN;           ///< The FWHM, in the image's pixels.
  double stretched = NAN;        ///< 1 for a picture, and 0 for linear flux.
  double sky_tone = NAN;  ///< A picture's sky over its galaxy's peak. A hard stretch raises it.
  double sky_grey = NAN;  ///< The same over white.
};

/// Prepared stamps have a dataset of this name, with these columns.
inline constexpr const char* kCircumstancesDataset = "circumstances";
inline constexpr std::array kCircumstances{
    &Circumstances::radius,  &Circumstances::axis_ratio, &Circumstances::signal_to_noise,
    &Circumstances::seeing,  &Circumstances::stretched,  &Circumstances::sky_tone,
    &Circumstances::sky_grey};

}  // namespace vqmorph
