#pragma once

#include "io/results/outputs.hpp"
#include "pipeline/encoding/galaxies.hpp"

namespace vqmorph {

inline constexpr double kMaxRedshift = 20;

/// Of the options that describe the new images, one that is 0 is as in the old.
struct RedshiftOptions {
  double from = 0;  ///< If 0, each galaxy's own, in the first column that the images keep.
  double to = 0;
  double to_seeing = 0;       ///< The FWHM, in the new pixels.
  double to_pixel_scale = 0;  ///< Arcseconds.
  double to_noise = 0;        ///< Of a new pixel, in the unit of the old ones.
  double evolution = 0;       ///< Magnitudes of brightening for each unit of redshift.
  std::uint64_t seed = 0;
};

/// Square images on a sky of zero, each with its PSF.
struct Redshifted {
  io::Ids ids;
  Index side = 0;
  std::vector<float> pixels{};
  Index psf_side = 0;
  std::vector<float> psfs{};
  std::vector<io::Skipped> skipped{};
};

/// The galaxies as they would look from further away, or in another survey.
Redshifted redshift(const ImageSource& images, const RedshiftOptions& options,
                    const Observer& observer = {});

/// The same, which is also written as an HDF5 stack.
Redshifted write_redshifted(const ImageSource& images, const RedshiftOptions& options,
                            const io::Destination& to, const Observer& observer = {});

}  // namespace vqmorph
