#pragma once

#include "pipeline/encoding/galaxies.hpp"

namespace vqmorph {

/// The columns of docs/measurements.md.
io::Table structure_columns(std::span<const Structure> structures);

/// With no model: each galaxy's id, flags, measurements and any position, as encoding gives them.
io::Table measure_galaxies(const ImageSource& images, double seeing = 0, int threads = 0,
                           const Observer& observer = {});

}  // namespace vqmorph
