#pragma once

#include "pipeline/encoding/galaxies.hpp"

namespace vqmorph {

/// The columns of docs/measurements.md.
io::Table structure_columns(std::span<const Structure> structures, bool bulge_disc);

/// With no model: each galaxy's id, flags, measurements and any position, as encoding gives them.
io::Table measure_galaxies(const ImageSource& images, bool bulge_disc = false, int threads = 0,
                           const Observer& observer = {});

/// Of the galaxies with these ids, in this order. Throws if one is not there, or cannot be
/// measured.
std::vector<Fitted> fit_galaxies(const ImageSource& images, const io::Ids& ids);

}  // namespace vqmorph
