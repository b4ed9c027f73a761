#pragma once

#include <span>
#include <vector>

#include "base/imaging.hpp"
#include "base/psf.hpp"

namespace vqmorph {

/// From its image if there is one, and otherwise a Moffat profile of the seeing's width. If neither
/// is known, it is one whose width a fit may change.
Psf psf_of(const Imaging& imaging);

/// The same for many. Neighbours that share an image share its fit.
std::vector<Psf> psfs_of(std::span<const Imaging* const> imagings);

/// The same PSF, in pixels that are so many times as large.
Psf in_larger_pixels(Psf psf, double scale);

}  // namespace vqmorph
