#pragma once

#include "base/imaging.hpp"
#include "io/formats/fits_header.hpp"

namespace vqmorph::io {

inline constexpr Index kMaxPsfSide = 2048;

/// Whether a name of an HDU or a dataset says that it holds the images of PSFs.
bool names_psf(const std::string& name);

/// The side of a PSF's pixels in the galaxy's, by the cards that WebbPSF and PSFEx write.
double psf_sampling(const FitsHeader& header);

/// Without any pedestal, such as the 1,000 counts of SDSS's, and with a peak of 1. It is null if
/// the image shows no star.
std::shared_ptr<const PsfImage> as_psf(Image image, double sampling = 1, double doubt = 0);

}  // namespace vqmorph::io
