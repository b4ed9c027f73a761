#pragma once

#include "base/imaging.hpp"

namespace vqmorph::io {

/// The median of a field's bright stars. Stars are the smallest sources that are all of one size.
/// It is null unless at least five stand apart from the galaxies in that way.
std::shared_ptr<const PsfImage> psf_of_stars(const Image& field);

}  // namespace vqmorph::io
